#include "options/syntax.h"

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

static const struct option_row triage_rows[] = {
    [TRIAGE_JSON] = {0, "json", NULL, NULL, "Print a JSON array with one object for each bug."},
    [TRIAGE_SARIF] = {0, "sarif", NULL, NULL, "Print a SARIF 2.1.0 log."},
    [TRIAGE_OUTPUT] = {'o', "output", "DIR", NULL,
                       "Where each bug's input and report are kept. Without it, that is triage in "
                       "the campaign's folder, or for other inputs ./rettoken-triage."},
    [TRIAGE_JOBS] = {'j', "jobs", "N", NULL,
                     "How many inputs are replayed at once. Without it, one for each core."},
    [TRIAGE_TIMEOUT] = {'t', "timeout", "MILLISECONDS", "5000",
                        "When a replay counts as hanging. Without it, no sooner than twice the "
                        "campaign's own timeout."},
    [TRIAGE_FRAMES] = {0, "frames", "N", "3",
                       "How many of the program's top frames tell bugs apart, from 1 to 8."},
    [TRIAGE_MINIMIZE] = {0, "minimize", NULL, NULL,
                         "Shrink each bug's input with afl-tmin, holding it to the same bug."},
    [TRIAGE_LEAKS] = {0, "leaks", NULL, NULL,
                      "Look for memory leaks too, and replay the campaign's queue for them."},
    [TRIAGE_CONFIRM_TIME] = {0, "confirm-time", "SECONDS", NULL,
                             "Give Memcheck no further suspect of mode uninit after this long. The "
                             "next triage goes on from there."},
    [TRIAGE_LIST] = {0, "list", "FILE", NULL,
                     "Take further paths from this file, one to a line; - is the standard input."},
    [TRIAGE_FILE] = {'f', "file", "FILE", NULL,
                     "Write each input to this file, for a program that reads no other. Replays "
                     "then run one at a time."},
    [TRIAGE_EXTENSION] = {'e', "extension", "TEXT", NULL,
                          "The extension of the file that @@ stands for."},
    [TRIAGE_SOCKET] = {0, "socket", "SOCKET", NULL,
                       "Give each input to a server, as the data of one client of tcp:PORT, "
                       "udp:PORT or unix:PATH. A campaign records its own."},
    [TRIAGE_FILES] = {0, "files", "keep|discard", NULL,
                      "With discard, each replay's changes to files are taken back. A campaign of "
                      "`rettoken fuzz` records its own choice."},
};

const struct syntax triage_syntax = {
    "triage",
    "[OPTION]... PATH... [-- PROGRAM [ARGUMENT]...]",
    "Replay crashes, and group them into bugs. A PATH is an output folder of AFL++,\n"
    "a folder of inputs, or an input. Without PROGRAM, the campaign's command is run.",
    WORDS_ARE_OPERANDS,
    triage_rows,
    LENGTH_OF(triage_rows)};

static const struct option_row doctor_rows[] = {
    [DOCTOR_INPUT] = {'i', "input", "FILE", NULL,
                      "A typical input for the program's trial runs. Without it, they get one line "
                      "of text."},
    [DOCTOR_SOCKET] = {0, "socket", "SOCKET", NULL,
                       "Try a server, with the input as the data of one client of tcp:PORT, "
                       "udp:PORT or unix:PATH."},
};

const struct syntax doctor_syntax = {
    "doctor",
    "[OPTION]... [--] [PROGRAM [ARGUMENT]...]",
    "Say what works on this machine, and why not. With PROGRAM, say how that was\n"
    "built and how it would be fuzzed. @@ in an argument stands for the input file.",
    WORDS_START_PROGRAM,
    doctor_rows,
    LENGTH_OF(doctor_rows)};
