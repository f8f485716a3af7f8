#include "commands/doctor/checks.h"

#include "engines/afl/tools.h"
#include "engines/libfuzzer/program.h"
#include "findings/report.h"
#include "replay/memcheck.h"
#include "replay/replay.h"
#include "target/target.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TOOL_LIMIT_MS = 120 * 1000 };

/* A test program, valid as both C and C++. On the input "!" it writes one byte past a block, which
 * does no harm in a build without checks. */
static const char built_in_bug[] = "#include <stdio.h>\n"
                                   "#include <stdlib.h>\n"
                                   "int main(int argc, char **argv) {\n"
                                   "  FILE *input = fopen(argv[argc - 1], \"r\");\n"
                                   "  volatile char *block = (char *)malloc(13);\n"
                                   "  block[12 + (getc(input) == '!')] = 0;\n"
                                   "  _Exit(0);\n"
                                   "}\n";

static void prepare_compiler(const void *unused) {
  (void)unused;
  unsetenv("RETTOKEN_MODE");
  set_variable("LC_ALL", "C");
}

/* NULL if the command succeeds, and otherwise its first complaint. */
static const char *complaint_of(const char *const *words) {
  if (access(*words, X_OK) != 0) return format("%s is missing", *words);
  char *output;
  int status = child_run((struct launch){.words = words, .prepare = prepare_compiler},
                         TOOL_LIMIT_MS, &output);
  if (status == 0) return NULL;
  const char *first = *output ? output : child_describe(status);
  for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
    if (strstr(line, "error")) return line;
  return first;
}

static const char *version_of(const char *compiler) {
  char *output;
  child_run((struct launch){.words = (const char *[]){compiler, "-dumpfullversion", NULL}},
            TOOL_LIMIT_MS, &output);
  return text_last_line(output);
}

/* Returns the built-in bug's program, or NULL. */
static const char *check_compilers(void) {
  const char *bin = dirname((char *)own_path()), *source = scratch_path("bug.c");
  const char *cc = format("%s/rettoken-gcc", bin), *cxx = format("%s/rettoken-g++", bin);
  const char *program = scratch_path("bug"), *plugin = format("%s/rettoken.so", library_folder());
  file_write(source, built_in_bug);
  const char *complaint = complaint_of((const char *[]){cc, "-O1", source, "-o", program, NULL});
  if (complaint) {
    diagnose(HEALTH_FAILED, "compiler", "rettoken-gcc cannot build a program: %s", complaint);
    return NULL;
  }
  diagnose(HEALTH_OK, "compiler", "%s %s loads %s", TARGET_CC, version_of(TARGET_CC), plugin);

  if ((complaint = complaint_of((const char *[]){cxx, "-S", source, "-o", "-", NULL})))
    diagnose(HEALTH_WARNING, "C++", "rettoken-g++ cannot compile: %s", complaint);
  else
    diagnose(HEALTH_OK, "C++", "%s loads it too", TARGET_CXX);

  if (complaint_of(
          (const char *[]){TARGET_CC, "-fplugin=rettoken.so", "-fsyntax-only", source, NULL}))
    diagnose(HEALTH_NOTE, "plugin", "without the wrappers, give its whole path: -fplugin=%s",
             plugin);
  else
    diagnose(HEALTH_OK, "plugin", "-fplugin=rettoken.so works by that name");
  return program;
}

/* Keeps the kind of a finding, NULL for a clean run, and otherwise what went wrong. */
static void take_outcome(const struct replay *replay, void *outcomes) {
  const char **outcome = (const char **)outcomes + replay->tag;
  struct finding finding;
  if (replay->outcome == OUTCOME_FINDING) {
    report_next(&(struct report_reader){.rest = format("%s", replay->report)}, &finding);
    *outcome = format("%s", finding.kind);
  } else if (replay->status) {
    *outcome = format("%s: %s", child_describe(replay->status), text_last_line(replay->errors));
  }
}

static bool check_detection(const struct invocation *invocation, const char *good,
                            const char *bad) {
  const char *outcomes[2] = {NULL, NULL};
  struct pool *pool = pool_open(invocation, 1, REPLAY_PLAIN, take_outcome, outcomes);
  pool_submit(pool, good, 0);
  pool_submit(pool, bad, 1);
  pool_drain(pool);
  if (outcomes[0]) {
    diagnose(HEALTH_FAILED, "detection", "a correct run ends in %s", outcomes[0]);
  } else if (!outcomes[1] || !is_one_of(outcomes[1], "heap-buffer-overflow")) {
    diagnose(HEALTH_FAILED, "detection", "a one-byte overflow gives %s",
             outcomes[1] ?: "no report");
  } else {
    diagnose(HEALTH_OK, "detection",
             "a one-byte heap-buffer-overflow is reported, and the byte before it is not");
    return true;
  }
  return false;
}

/* `program` is NULL if the built-in bug cannot be tried. */
static void check_fuzzer(const char *program, const char *good, const char *bad) {
  const char *fuzzer = target_on_path("afl-fuzz"), *showmap = target_on_path("afl-showmap");
  if (!fuzzer) {
    diagnose(HEALTH_FAILED, "afl-fuzz", "not on PATH; install AFL++ (Debian: afl++)");
    return;
  }
  const char *version = afl_version(fuzzer);
  if (!version) {
    diagnose(HEALTH_WARNING, "afl-fuzz", "%s is not AFL++, which `rettoken fuzz` needs", fuzzer);
    return;
  }
  const char *name = format("%s is AFL++ %s", fuzzer, version);
  if (!program || !showmap)
    diagnose(HEALTH_OK, "afl-fuzz", "%s", name);
  else if (afl_showmap_tells_apart(showmap, program, good, bad))
    diagnose(HEALTH_OK, "afl-fuzz", "%s, whose afl-showmap sees that bug as a crash", name);
  else
    diagnose(HEALTH_FAILED, "afl-fuzz", "%s, but afl-showmap cannot tell that bug from a good run",
             name);
}

static void check_libfuzzer(void) {
  const char *library = libfuzzer_library();
  if (library)
    diagnose(HEALTH_OK, "libFuzzer", "%s", library);
  else
    diagnose(HEALTH_WARNING, "libFuzzer",
             "missing, so only AFL++ can run a harness; " LIBFUZZER_REMEDY);
}

static void check_valgrind(void) {
  const char *path = memcheck_find();
  if (!path) {
    diagnose(HEALTH_NOTE, "valgrind",
             "not on PATH, so the suspects of mode uninit stay unconfirmed; " MEMCHECK_REMEDY);
    return;
  }
  char *output;
  const char *words[] = {path, "--command-line-only=yes", "--tool=memcheck", "--version", NULL};
  int status = child_run((struct launch){.words = words}, TOOL_LIMIT_MS, &output);
  if (status == 0)
    diagnose(HEALTH_OK, "valgrind", "%s is %s, which confirms the suspects of mode uninit", path,
             text_last_line(output));
  else
    diagnose(HEALTH_WARNING, "valgrind", "%s ends in %s (%s); install it again", path,
             child_describe(status), text_last_line(output));
}

void check_tools(void) {
  const char *good = scratch_path("good"), *bad = scratch_path("bad"), *program = check_compilers();
  file_write(good, ".");
  file_write(bad, "!");
  struct invocation invocation = {.words = (char *[]){(char *)program, "@@", NULL},
                                  .timeout = TOOL_LIMIT_MS};
  if (program) invocation_complete(&invocation);
  bool works = program && check_detection(&invocation, good, bad);
  if (works) check_reset(&invocation, good);
  check_fuzzer(works ? program : NULL, good, bad);
  check_libfuzzer();
  check_valgrind();
}
