/* AFL++ writes the command to `cmdline`, a word to a line, and its own options to `fuzzer_setup`;
 * classic AFL has only a line in `fuzzer_stats`. None of them records the folder that relative
 * paths start from. */
#include "engines/afl/recover.h"

#include "engines/afl/folders.h"
#include "engines/afl/options.h"
#include "target/run_options.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_RECORD = 1 << 20, LONGEST_TIMEOUT = 3600 * 1000 };

struct setup {
  const char *options[256]; /* the values, by letter */
  char **command;           /* NULL if unknown */
  const char *preload, *variables;
};

static char *read_record(const char *folder, const char *name) {
  return file_head(format("%s/%s", folder, name), LONGEST_RECORD);
}

/* Splits a command line into words, in place. afl-fuzz quotes words, but uses no backslashes. */
static char **split_quoted(char *in) {
  struct arguments words = {0};
  while (*(in += strspn(in, " \n"))) {
    char *out = in;
    arguments_add(&words, out);
    for (char quote = 0; *in && (quote || !strchr(" \n", *in)); in++) {
      if (quote ? *in == quote : *in == '\'' || *in == '"')
        quote = quote ? 0 : *in;
      else
        *out++ = *in;
    }
    in += *in != 0;
    *out = 0;
  }
  return (char **)words.items;
}

static char **split_lines(char *text) {
  struct arguments words = {0};
  while (text && *text) arguments_add(&words, strsep(&text, "\n"));
  return (char **)words.items;
}

static void take_fuzzer_words(struct setup *setup, char **word) {
  struct afl_reader reader = {.words = (const char *const *)word + 1};
  for (struct afl_option option; afl_option_next(&reader, &option);)
    setup->options[(unsigned char)option.letter] = option.value;
  word = (char **)reader.words;
  if (*word && after(*word, "--")) word++;
  if (*word) setup->command = word;
}

/* From the NAME=VALUE lines of `fuzzer_setup`; NULL if it is not there. */
static const char *variable_in(const char *text, const char *name) {
  const char *start = format("\n%s=", name), *value = strstr(text, start);
  if (value) value += strlen(start);
  return value ? format("%.*s", (int)strcspn(value, "\n"), value) : NULL;
}

static struct setup read_setup(const char *instance) {
  static const char heading[] = "# command line:\n";
  struct setup setup = {0};
  char *text = read_record(instance, "fuzzer_setup"), *line = text ? strstr(text, heading) : NULL;
  if (line) {
    *line = 0;
    line += strlen(heading);
    setup.preload = variable_in(text, "AFL_PRELOAD");
    setup.variables = variable_in(text, "AFL_TARGET_ENV");
  } else {
    line = text_field(read_record(instance, "fuzzer_stats"), "command_line");
  }
  char **words = line ? split_quoted(line) : NULL;
  if (words) take_fuzzer_words(&setup, words);

  bool needs_quotes = false;
  for (char **word = setup.command; word && *word; word++) needs_quotes |= !!strchr(*word, '\n');
  char **listed = needs_quotes ? NULL : split_lines(read_record(instance, "cmdline"));
  if (listed) setup.command = listed;
  return setup;
}

static char *parent_of(const char *path) { return dirname(checked(strdup(path))); }

/* The folder from which the relative path `given` leads to `target`, or NULL. */
static const char *origin_of(const char *target, const char *given) {
  if (!given || *given == '/') return NULL;
  for (char *folder = checked(strdup(target)); strcmp(folder, "/") != 0;) {
    folder = dirname(folder);
    char *reached = realpath(path_in(folder, given), NULL);
    bool same = reached && strcmp(reached, target) == 0;
    free(reached);
    if (same) return folder;
  }
  return NULL;
}

static const char *find_directory(const char *instance, const char *output, const char *program) {
  const char *campaign = parent_of(instance);
  const char *candidates[] = {read_record(campaign, DIRECTORY_RECORD), origin_of(campaign, output),
                              origin_of(instance, output), path_in(NULL, "."), parent_of(campaign)};
  bool relative = *program != '/' && strchr(program, '/');
  for (size_t i = 0; i < LENGTH_OF(candidates); i++)
    if (candidates[i] && *candidates[i] == '/' &&
        folder_has(candidates[i], relative ? program : "."))
      return candidates[i];
  fail(STATUS_NOT_FOUND,
       "cannot find the campaign's program %s; go to the folder that it ran in, or add -- PROGRAM "
       "[ARGUMENT]...",
       program);
}

/* Takes the file of afl-fuzz's -f. If the command names that file, @@ replaces it, so that replays
 * can run in parallel, each on a file of its own. */
static void take_fixed_file(struct invocation *invocation, const char *file) {
  if (!file || invocation->fixed_file) return;
  for (char **word = invocation->words + 1; *word; word++)
    if (strcmp(*word, file) == 0) *word = "@@";
  const char *dot = strrchr(file, '.');
  if (!invocation_names_input(invocation))
    invocation->fixed_file = file;
  else if (!invocation->extension && dot && !strchr(dot, '/'))
    invocation->extension = dot + 1;
}

void invocation_set_variables(const char *assignments) {
  char **words = assignments ? split_quoted(format("%s", assignments)) : NULL;
  for (char **word = words; word && *word; word++) {
    char *value = *word, *name = strsep(&value, "=");
    if (value && *name) set_variable(name, value);
  }
}

struct arguments instance_variable_names(const char *instance) {
  struct arguments names = {0};
  char **words = split_quoted(format("%s", read_setup(instance).variables ?: ""));
  for (char **word = words; word && *word; word++)
    if (strchr(*word, '=')) arguments_add(&names, strsep(word, "="));
  return names;
}

/* Without -t, afl-fuzz chooses a limit from the seeds' times, and puts it in its statistics. */
unsigned instance_timeout(const char *instance) {
  const char *text = read_setup(instance).options['t']
                         ?: text_field(read_record(instance, "fuzzer_stats"), "exec_timeout");
  unsigned long timeout = text ? strtoul(text, NULL, 10) : 0;
  return timeout <= LONGEST_TIMEOUT ? timeout : 0;
}

static _Noreturn void lack_command(const char *instance) {
  const char *record = format("%s/cmdline", instance);
  if (access(record, R_OK) != 0 && errno == EACCES)
    fail(STATUS_FAILED,
         "%s is unreadable (%s); run triage as its owner, or add -- PROGRAM "
         "[ARGUMENT]...",
         record, strerror(errno));
  fail(STATUS_USAGE, "%s does not record its command; add -- PROGRAM [ARGUMENT]...", instance);
}

/* libFuzzer's command names no input. Given a file, a harness from any compiler runs only that. */
static void name_input(struct invocation *invocation) {
  if (invocation_names_input(invocation)) return;
  struct arguments words = {0};
  for (char **word = invocation->words; *word; word++) arguments_add(&words, *word);
  arguments_add(&words, "@@");
  invocation->words = (char **)words.items;
}

/* The user's own folders come first, since they may hold a fixed library. */
static void add_library_path(const char *recorded) {
  const char *own = getenv("LD_LIBRARY_PATH");
  if (!recorded || (own && strcmp(own, recorded) == 0)) return;
  set_variable("LD_LIBRARY_PATH", own && *own ? format("%s:%s", own, recorded) : recorded);
}

void invocation_recover(struct invocation *invocation, const char *instance) {
  const char *folder = realpath(instance, NULL);
  if (!folder) fail(STATUS_FAILED, "cannot read %s: %s", instance, strerror(errno));
  struct setup setup = read_setup(folder);
  if (!setup.command) lack_command(instance);
  invocation->words =
      run_is_command(setup.command) ? run_take_options(setup.command + 2) : setup.command;
  if (instance_is_libfuzzer(folder)) name_input(invocation);
  invocation->directory = find_directory(folder, setup.options['o'], invocation->words[0]);
  invocation->preload = setup.preload;
  add_library_path(campaign_library_path(parent_of(folder)));
  invocation_set_variables(setup.variables);
  if (!invocation->extension) invocation->extension = setup.options['e'];
  take_fixed_file(invocation, setup.options['f']);
  unsigned long timeout = setup.options['t'] ? strtoul(setup.options['t'], NULL, 10) : 0;
  if (timeout <= LONGEST_TIMEOUT && 2 * timeout > invocation->timeout)
    invocation->timeout = 2 * timeout;
}
