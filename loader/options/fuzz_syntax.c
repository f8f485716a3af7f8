#include "options/fuzz_syntax.h"

#include "util/util.h"

static const struct option_row fuzz_rows[] = {
    [FUZZ_SEEDS] = {'i', "seeds", "DIR", NULL,
                    "The first inputs. A campaign that is resumed does not need them."},
    [FUZZ_OUTPUT] = {'o', "output", "DIR", NULL,
                     "The campaign's folder. If it holds a campaign already, that is resumed."},
    [FUZZ_JOBS] = {'j', "jobs", "N", "1", "How many instances of a fuzzer run, one to a core."},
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
    [FUZZ_ENGINE] = {0, "engine", "auto|afl|libfuzzer|both", "auto",
                     "The fuzzers for a harness. auto takes libFuzzer if there is a custom "
                     "mutator, both with two jobs or more, and otherwise AFL++."},
    [FUZZ_CMPLOG] = {0, "cmplog", "auto|on|off", "auto",
                     "Whether AFL++ learns the operands of the program's comparisons, as with its "
                     "-c 0. auto turns that on where it pays."},
    [FUZZ_MEMORY_LIMIT] = {0, "memory-limit", "MEGABYTES", NULL,
                           "A run that uses more is an out-of-memory finding; 0 sets no limit. "
                           "Without it, 2048, or less if that would not fit for all jobs."},
    [FUZZ_LEAKS] = {0, "leaks", NULL, NULL, "Report memory leaks too."},
    [FUZZ_IGNORE] =
        {0, "ignore", "FILE", NULL,
         "Run past the known bugs at this file's fun: and src: lines. The id of a bug from the "
         "campaign's triage will do for a file. It may be given several times."},
    [FUZZ_LIBRARY] = {0, "library", "NAME", NULL,
                      "For a program without source, take coverage from this library too. It may "
                      "be given several times."},
};

const struct syntax fuzz_syntax = {
    "fuzz",
    "-i DIR -o DIR [OPTION]... -- PROGRAM [ARGUMENT]...",
    "Run a campaign of AFL++ and libFuzzer, and list the bugs that it found. @@ in an\n"
    "argument stands for the input file. The options of `rettoken run` work here too.\n"
    "Other one-letter options, such as -x or -t, go to afl-fuzz.",
    WORDS_PASS_THROUGH,
    fuzz_rows,
    LENGTH_OF(fuzz_rows)};
