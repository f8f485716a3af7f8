#include "commands/triage/script.h"

#include "engines/afl/recover.h"
#include "findings/uninit_errors.h"
#include "replay/replay.h"
#include "target/environment.h"
#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_NAME "reproduce"

/* The text as one word of the shell's. */
static char *quoted(const char *text) {
  char *word = checked(malloc(4 * strlen(text) + 3)), *out = stpcpy(word, "'");
  for (; *text; text++) out = stpcpy(out, *text == '\'' ? "'\\''" : (char[]){*text, 0});
  stpcpy(out, "'");
  return word;
}

static bool is_shell_name(const char *name) {
  for (const char *at = name; *at; at++)
    if (!isalnum((unsigned char)*at) && *at != '_') return false;
  return *name && !isdigit((unsigned char)*name);
}

static void write_variable(FILE *out, const char *name) {
  const char *value = getenv(name);
  if (value && is_shell_name(name)) fprintf(out, "  export %s=%s\n", name, quoted(value));
}

/* Only the variables that triage or the campaign has a hand in: the others may hold secrets. The
 * replay's own function sets them, in a copy of our environment. */
static void write_environment(FILE *out, const struct bug *bug,
                              const struct triage_request *request) {
  static const char *const names[] = {"RETTOKEN_OPTIONS", "ASAN_OPTIONS",  "LSAN_OPTIONS",
                                      "MSAN_OPTIONS",     "UBSAN_OPTIONS", "LD_PRELOAD",
                                      "LD_LIBRARY_PATH"};
  struct arguments saved = {0};
  for (char **entry = environ; *entry; entry++) arguments_add(&saved, *entry);
  const struct invocation *invocation = request->invocation;
  replay_set_environment(invocation, "stderr", REPLAY_SYMBOLIZED,
                         is_one_of(bug->kind, TIMEOUT_KIND) ? invocation->timeout : 0);
  if (bug->bypass.large_requests) environment_append("RETTOKEN_OPTIONS", PAST_LARGE_REQUESTS);
  for (size_t i = 0; i < LENGTH_OF(names); i++) write_variable(out, names[i]);
  struct arguments recorded = request->program_is_named || !request->inputs->instance
                                  ? (struct arguments){0}
                                  : instance_variable_names(request->inputs->instance);
  for (size_t i = 0; i < recorded.count; i++) write_variable(out, recorded.items[i]);
  clearenv();
  for (size_t i = 0; i < saved.count; i++) putenv((char *)saved.items[i]);
  free((void *)saved.items);
}

/* A shell cannot give a program another name than its path. So the word that the user typed serves
 * only if it is such a path. */
static const char *program_word(const struct invocation *invocation) {
  const char *word = *invocation->words;
  bool is_path = strchr(word, '/') && *word != '-' &&
                 file_is(path_in(invocation->directory, word), invocation->path);
  return is_path ? word : invocation->path;
}

static void write_command(FILE *out, const char *start, const struct invocation *invocation) {
  fprintf(out, "  %s %s", start, quoted(program_word(invocation)));
  for (char **word = invocation->words + 1; *word; word++) {
    const char *mark = strstr(*word, "@@");
    if (!mark)
      fprintf(out, " %s", quoted(*word));
    else
      fprintf(out, " %s\"$copy\"%s",
              mark > *word ? quoted(format("%.*s", (int)(mark - *word), *word)) : "",
              mark[2] ? quoted(mark + 2) : "");
  }
  fputs(replay_is_on_stdin(invocation) ? " <\"$copy\"\n" : " </dev/null\n", out);
}

/* The part that becomes the program. gdb starts that through it too, so gdb itself gets none of
 * the variables. */
static void write_start(FILE *out, const struct bug *bug, const struct triage_request *request) {
  const struct invocation *invocation = request->invocation;
  fputs("if [ \"$1\" = --start ]; then\n"
        "  # The program gets a copy of the input, which it may change.\n",
        out);
  if (invocation->fixed_file)
    fprintf(out, "  copy=%s\n", quoted(invocation->fixed_file));
  else
    fprintf(out, "  copy=$BUG_SCRATCH/input%s\n",
            invocation->extension ? quoted(format(".%s", invocation->extension)) : "");
  fprintf(out, "  cp \"$BUG_FOLDER/" INPUT_NAME "\" \"$copy\"\n  cd %s\n",
          quoted(invocation->directory));
  if (bug->bypass.ignore) fputs("  cp \"$BUG_FOLDER/" IGNORE_NAME "\" \"$BUG_SCRATCH\"\n", out);
  write_environment(out, bug, request);
  if (bug->bypass.ignore)
    fputs("  RETTOKEN_OPTIONS=\"$RETTOKEN_OPTIONS:ignore='$BUG_SCRATCH/" IGNORE_NAME "'\"\n", out);
  fputs("  if [ \"$2\" = --abort ]; then\n"
        "    RETTOKEN_OPTIONS=$RETTOKEN_OPTIONS:abort_on_error=1 "
        "ASAN_OPTIONS=$ASAN_OPTIONS:abort_on_error=1\n"
        "    LSAN_OPTIONS=$LSAN_OPTIONS:abort_on_error=1 "
        "UBSAN_OPTIONS=$UBSAN_OPTIONS:abort_on_error=1\n"
        "  fi\n",
        out);
  if (is_one_of(bug->kind, UNINIT_KIND)) {
    fputs("  # Only Memcheck shows an uninitialised value, and it needs memory of its own.\n"
          "  RETTOKEN_OPTIONS=$RETTOKEN_OPTIONS:hard_rss_limit_mb=0\n",
          out);
    write_command(out,
                  format("[ \"$2\" = --abort ] || exec %s run --confirm --", quoted(own_path())),
                  invocation);
  }
  write_command(out, "exec", invocation);
  fputs("fi\n\n", out);
}

const char *script_write(const char *folder, const struct bug *bug,
                         const struct triage_request *request) {
  const char *path = format("%s/" SCRIPT_NAME, folder);
  FILE *out = file_create_stream(path);
  fprintf(out,
          "#!/bin/sh\n"
          "# Runs the input of the bug %s (%s) as `rettoken triage` did.\n"
          "#\n"
          "#   " SCRIPT_NAME "                        prints the report\n"
          "#   " SCRIPT_NAME " --gdb [GDB-OPTION]...  runs it in gdb, and stops at the error\n"
          "set -e\n\n",
          bug->id, bug->kind);
  write_start(out, bug, request);
  fprintf(out,
          "BUG_FOLDER=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd)\n"
          "BUG_SCRATCH=$(mktemp -d)\n"
          "export BUG_FOLDER BUG_SCRATCH\n"
          "trap 'rm -rf \"$BUG_SCRATCH\"' EXIT\n"
          "trap : INT\n"
          "case $1 in\n"
          "'') sh \"$BUG_FOLDER/" SCRIPT_NAME "\" --start ;;\n"
          "--gdb)\n"
          "  shift\n"
          "  SHELL=/bin/sh gdb -q -ex 'set exec-wrapper sh \"$BUG_FOLDER/" SCRIPT_NAME
          "\" --start --abort' \\\n"
          "    -ex run \"$@\" %s\n"
          "  ;;\n"
          "*) echo \"usage: $0 [--gdb [GDB-OPTION]...]\" >&2 && exit 2 ;;\n"
          "esac\n",
          quoted(request->invocation->path));
  /* Whoever may read it may run it. */
  struct stat file;
  if (fstat(fileno(out), &file) == 0)
    fchmod(fileno(out), file.st_mode | (file.st_mode & 0444) >> 2);
  file_close_stream(out, path);
  return path;
}
