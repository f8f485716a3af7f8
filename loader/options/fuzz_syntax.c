#include "options/fuzz_syntax.h"

#include "util/util.h"

static const struct option_row fuzz_rows[] = {
    [FUZZ_SEEDS] = {'i', "seeds", "DIR", NULL,
                    "The first inputs. A campaign that is resumed does not need them."},
    [FUZZ_OUTPUT] = {'o', "output", "DIR", NULL,
                     "The campaign's folder. If it holds a campaign already, that is resumed."},
    [FUZZ_JOBS] = {'j', "jobs", "N", "1", "How many instances of afl-fuzz run, one to a core."},
    [FUZZ_DURATION] = {'V', "duration", "SECONDS", NULL,
                       "Stop after this long. Without it, the campaign runs until Ctrl-C."},
    [FUZZ_NAME] = {0, "name", "NAME", "default",
                   "The main instance's name; the others are NAME-2 and so on. Machines that "
                   "share their findings need one each."},
    [FUZZ_SOCKET] = {0, "socket", "SOCKET", NULL,
                     "Fuzz a server: each input is the data of one client of tcp:PORT, udp:PORT or "
                     "unix:PATH. The socket is never really opened."},
    [FUZZ_FILES] = {0, "files", "keep|discard", NULL,
                    "With discard, each run's changes to files are taken back. A campaign that is "
                    "resumed keeps its choice."},
};

const struct syntax fuzz_syntax = {
    "fuzz",
    "-i DIR -o DIR [OPTION]... -- PROGRAM [ARGUMENT]...",
    "Run a campaign of afl-fuzz, and list the bugs that it found. @@ in an argument\n"
    "stands for the input file. Other options, such as -x or -t, go to afl-fuzz.",
    WORDS_PASS_THROUGH,
    fuzz_rows,
    LENGTH_OF(fuzz_rows)};
