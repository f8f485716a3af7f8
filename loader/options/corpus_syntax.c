#include "options/corpus_syntax.h"

#include "util/util.h"

#define CORPUS_USAGE "[OPTION]... PATH... [-- PROGRAM [ARGUMENT]...]"
#define CORPUS_PATHS                                                                               \
  "A PATH is a folder of inputs, an input, or a campaign's output folder.\n"                       \
  "Without PROGRAM, the campaign's command is run."

// clang-format off
#define CORPUS_ROWS                                                                                \
  [CORPUS_JOBS] = {'j', "jobs", "N", NULL,                                                         \
      "How many inputs run at once. Without it, one for each core."},                              \
  [CORPUS_TIMEOUT] = {'t', "timeout", "MILLISECONDS", "5000",                                      \
      "When a run counts as hanging. Without it, no sooner than twice a campaign's own timeout."}, \
  [CORPUS_MEMORY_LIMIT] = {0, "memory-limit", "MB", NULL,                                          \
      "A run that holds more megabytes fails; none sets no limit. Without it, as for triage."},    \
  [CORPUS_IGNORE] = {0, "ignore", "FILE", NULL,                                                    \
      "Run past known bugs: those at the places in this file, or those with these ids. Commas "    \
      "separate several."},                                                                        \
  [CORPUS_FILE] = {'f', "file", "FILE", NULL,                                                      \
      "Write each input to this file, for a program that reads no other. Inputs then run one at "  \
      "a time."},                                                                                  \
  [CORPUS_EXTENSION] = {'e', "extension", "TEXT", NULL,                                            \
      "The extension of the file that @@ stands for."},                                            \
  [CORPUS_SOCKET] = {0, "socket", "SOCKET", NULL,                                                  \
      "Give each input to a server, as the data of one client of tcp:PORT, udp:PORT or "           \
      "unix:PATH. A campaign records its own."},                                                   \
  [CORPUS_FILES] = {0, "files", "keep|discard", NULL,                                              \
      "With discard, each run's changes to files are taken back. A campaign of `rettoken fuzz` "   \
      "records its own choice."}
// clang-format on

static const struct option_row check_rows[] = {
    CORPUS_ROWS,
    [CHECK_JSON] = {0, "json", NULL, NULL, "Print a JSON array with one object for each bug."},
    [CHECK_SARIF] = {0, "sarif", NULL, NULL, "Print a SARIF 2.1.0 log."},
    [CHECK_OUTPUT] = {'o', "output", "DIR", NULL,
                      "Where the JSON, the SARIF and each bug's input and report are kept. Without "
                      "it, that is ./rettoken-check, and only if an input fails."},
    [CHECK_LEAKS] = {0, "leaks", NULL, NULL,
                     "Look for memory leaks too. The program is then started anew for each input."},
    [CHECK_BASELINE] = {0, "baseline", "PATH", NULL,
                        "Say which bugs are new, known or fixed since this earlier bugs.json, or "
                        "the one in this folder."},
};

const struct syntax check_syntax = {"check",
                                    CORPUS_USAGE,
                                    "Run a corpus as a regression test.\n" CORPUS_PATHS,
                                    WORDS_ARE_OPERANDS,
                                    check_rows,
                                    LENGTH_OF(check_rows)};

static const struct option_row cover_rows[] = {
    CORPUS_ROWS,
    [COVER_LCOV] = {0, "lcov", "FILE", NULL,
                    "Write an lcov tracefile; - is the standard output. A line's count is the "
                    "number of inputs that reach it."},
    [COVER_HTML] = {0, "html", "DIR", NULL,
                    "Write pages of annotated source, with lcov's genhtml."},
    [COVER_BRANCHES] = {0, "branches", "N", "10",
                        "How many to list of the branches behind which most unreached code lies."},
    [COVER_SOURCE] = {0, "source", "DIR", NULL,
                      "Where the relative paths start that -ffile-prefix-map leaves in a program. "
                      "Without it, in the folder that the program runs in."},
};

const struct syntax cover_syntax = {
    "cover",
    CORPUS_USAGE,
    "Show which lines and functions a corpus reaches.\n" CORPUS_PATHS,
    WORDS_ARE_OPERANDS,
    cover_rows,
    LENGTH_OF(cover_rows)};
