#include "wrappers/clang_flags.h"

#include "util/util.h"

#include <string.h>

struct translation {
  const char *clang; /* one or more, separated by | */
  const char *gcc;   /* NULL if GCC needs nothing */
};

static const struct translation flags[] = {
    {"-gline-tables-only|-gmlt", "-g1"},
    {"-stdlib=libc++|-stdlib=libstdc++|-Qunused-arguments", NULL},
    {"-lc++|-lc++abi", "-lstdc++"},
    {0},
};

/* GCC passes over an unknown -Wno-NAME, but refuses an unknown -Wno-error=NAME. */
static const struct translation warnings[] = {
    {"incompatible-function-pointer-types", "incompatible-pointer-types"},
    {"enum-constexpr-conversion|vla-cxx-extension", NULL},
    {"unknown-warning-option|unused-command-line-argument", NULL},
    {0},
};

static const struct translation sanitizers[] = {
    {"array-bounds", "bounds"},
    {"function|unsigned-integer-overflow", NULL},
    {0},
};

/* The plugin counts edges and compares by itself. */
static const struct translation coverage[] = {
    {"trace-pc-guard|inline-8bit-counters|inline-bool-flag|pc-table|stack-depth", NULL},
    {"func|bb|edge|no-prune|indirect-calls|trace-div|trace-gep", NULL},
    {0},
};

static const struct list_option {
  const char *prefix;
  const struct translation *names;
} list_options[] = {
    {"-Wno-error=", warnings},
    {"-fsanitize=", sanitizers},
    {"-fno-sanitize=", sanitizers},
    {"-fsanitize-recover=", sanitizers},
    {"-fno-sanitize-recover=", sanitizers},
    {"-fsanitize-coverage=", coverage},
    {"-fno-sanitize-coverage=", coverage},
    {0},
};

static const char *translated(const struct translation *table, const char *word) {
  for (; table->clang; table++)
    if (is_one_of(word, table->clang)) return table->gcc;
  return word;
}

void add_for_gcc(struct arguments *list, const char *argument) {
  const struct list_option *option = list_options;
  while (option->prefix && !after(argument, option->prefix)) option++;
  if (!option->prefix) {
    if ((argument = translated(flags, argument))) arguments_add(list, argument);
    return;
  }
  char *rest = checked(strdup(after(argument, option->prefix)));
  for (const char *name; (name = strsep(&rest, ","));)
    if ((name = translated(option->names, name)))
      arguments_add(list, format("%s%s", option->prefix, name));
}
