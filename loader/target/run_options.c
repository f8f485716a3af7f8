#include "target/run_options.h"

#include "common/options.h"
#include "options/settings.h"
#include "target/environment.h"
#include "target/plan.h"
#include "target/variants.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

static bool confirm, has_variants;

static void require_valid(const char *text, const char *origin) {
  char error[256];
  if (!options_parse(&options, text, OPTION_OWN, error, sizeof error))
    fail(STATUS_USAGE, "%s: %s", origin, error);
}

static void take_confirm(const struct setting *row, const char *value) {
  (void)row, (void)value;
  confirm = true;
}

static void take_coverage(const struct setting *row, const char *value) {
  char *names = format("%s", row->argument);
  enum coverage_source source = COVERAGE_AUTO;
  while (names && strcmp(strsep(&names, "|"), value) != 0) source++;
  if (!is_one_of(value, row->argument))
    fail(STATUS_USAGE, "--coverage=%s is not a source of coverage; use one of %s", value,
         row->argument);
  plan_choose(source);
}

static void take_library(const struct setting *row, const char *value) {
  (void)row;
  plan_add_library(value);
}

static void take_variant(const struct setting *row, const char *value) {
  (void)row;
  variants_add(value);
  has_variants = true;
}

/* Appends to RETTOKEN_OPTIONS, where the last value of a key wins. */
static void take_runtime_key(const struct setting *row, const char *value) {
  const char *pair = environment_pair(row->key, value);
  require_valid(pair, format("--%s", row->key));
  environment_append("RETTOKEN_OPTIONS", pair);
}

/* The row that --key or --key=value names, or NULL. */
static const struct setting *find_row(const char *word) {
  const char *name = after(word, "--");
  for (const struct setting *row = settings(); name && row->key; row++) {
    const char *rest = after(name, row->key);
    if (rest && (!*rest || *rest == '=')) return row;
  }
  return NULL;
}

bool run_knows_option(const char *word) { return find_row(word); }

const char *run_next_option(char ***words) {
  const char *word = *(*words)++, *attached = strchr(word, '=');
  const char *name = format("%.*s", (int)strcspn(word, "="), word);
  const struct setting *row = find_row(word);
  if (!row)
    fail(STATUS_USAGE, "unknown option '%s'; `rettoken run --help` lists the options", name);
  if (attached && !row->argument) fail(STATUS_USAGE, "%s takes no value; write it alone", name);
  if (attached || !row->argument) return word;
  const char *value = *(*words)++;
  if (!value || after(value, "--"))
    fail(STATUS_USAGE, "%s needs a value; write %s=%s", name, name, row->argument);
  return format("%s=%s", name, value);
}

/* Takes --flag or --key=value. */
static void take_option(const char *option) {
  const struct setting *row = find_row(option);
  void (*take)(const struct setting *, const char *) = take_runtime_key;
#define OPTION(option, argument, initial, help)                                                    \
  if (strcmp(row->key, #option) == 0) take = take_##option;
#include "options/run-options.def"
  take(row, row->argument ? strchr(option, '=') + 1 : "");
}

void run_take_key(const char *option) {
  char **words = (char *[]){(char *)option, NULL};
  if (find_row(run_next_option(&words))->group != SETTING_LOADER) take_option(option);
}

const char *run_take_socket(const char *value) {
  if (value) take_option(format("--socket=%s", value));
  struct options user = environment_options();
  return *user.socket ? format("%s", user.socket) : NULL;
}

bool run_take_files(const char *value) {
  if (value) take_option(format("--files=%s", value));
  return environment_options().files == FILES_DISCARD;
}

const char *run_preload_list(const char *earlier) {
  const char *lib = library_folder(), *list = format("%s/libminshadow.so", lib);
  if (strpbrk(lib, " :"))
    fail(STATUS_FAILED, "LD_PRELOAD cannot name %s; move rettoken to a path with no space or colon",
         list);
  char *rest = checked(strdup(earlier ? earlier : ""));
  for (const char *entry; (entry = strsep(&rest, " :"));)
    if (*entry && strcmp(basename(entry), "libminshadow.so") != 0)
      list = format("%s:%s", list, entry);
  return list;
}

char **run_take_options(char **words) {
  require_valid(getenv("RETTOKEN_OPTIONS"), "RETTOKEN_OPTIONS");
  while (*words && **words == '-' && strcmp(*words, "--") != 0)
    take_option(run_next_option(&words));
  if (*words && **words == '-') words++;
  if (!*words) fail(STATUS_USAGE, "no program to run; write rettoken run -- PROGRAM [ARGUMENT]...");
  if (*options.socket && has_variants)
    fail(STATUS_USAGE, "a server cannot move to another build; with --socket, leave out --variant");
  if (*options.socket && confirm)
    fail(STATUS_USAGE, "--socket does not work under Memcheck; leave out --confirm");
  return words;
}

bool run_is_command(char *const *words) {
  return words[0] && words[1] && is_one_of(basename(words[0]), "rettoken") &&
         is_one_of(words[1], "run");
}

bool run_has_flag(char *const *words, const char *flags) {
  for (; *words && **words == '-' && strcmp(*words, "--") != 0; words++)
    if (is_one_of(*words, flags)) return true;
  return false;
}

bool run_wants_confirm(void) { return confirm; }
