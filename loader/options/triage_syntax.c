#include "options/triage_syntax.h"

#include "util/util.h"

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
    [TRIAGE_ALL_HANGS] = {0, "all-hangs", NULL, NULL,
                          "Give every hang the full time. Without it, an input is stopped early if "
                          "it spins in a function where three others have hung."},
    [TRIAGE_MEMORY_LIMIT] =
        {0, "memory-limit", "MEGABYTES", NULL,
         "When a replay is out of memory; 0 or none sets no limit. Without it, the "
         "campaign's limit, or a share of the machine's memory."},
    [TRIAGE_IGNORE] =
        {0, "ignore", "FILE|ID", NULL,
         "Go past known bugs, and list them apart: those at the places in this file, "
         "or the one with this id. It may be given several times, or as a list with commas."},
    [TRIAGE_BASELINE] = {0, "baseline", "PATH", NULL,
                         "Compare with an earlier bugs.json, or with the folder that holds it: "
                         "each bug is new, known or fixed."},
    [TRIAGE_FRAMES] = {0, "frames", "N", "3",
                       "How many of the program's top frames tell bugs apart, from 1 to 8."},
    [TRIAGE_MINIMIZE] = {0, "minimize", NULL, NULL,
                         "Shrink each bug's input with afl-tmin, holding it to the same bug."},
    [TRIAGE_LEAKS] = {0, "leaks", NULL, NULL,
                      "Look for memory leaks too, and replay the campaign's queue for them. That "
                      "is so anyway if the campaign looked for them."},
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
    "Replay findings, and group them into bugs. A PATH is a campaign's output folder,\n"
    "a folder of inputs, or an input. Without PROGRAM, the campaign's command is run.",
    WORDS_ARE_OPERANDS,
    triage_rows,
    LENGTH_OF(triage_rows)};
