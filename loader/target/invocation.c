#include "target/invocation.h"

#include "elf/binary.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "target/target.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

void recipe_complete(struct recipe *recipe) {
  const char *mistake = environment_mistake();
  if (mistake) fail(STATUS_USAGE, "RETTOKEN_OPTIONS: %s", mistake);
  if (run_is_command(recipe->words)) recipe->words = run_take_options(recipe->words + 2);
  const char *name = recipe->words[0];
  if (!recipe->directory) recipe->directory = path_in(NULL, ".");
  recipe->path = path_in(strchr(name, '/') ? recipe->directory : NULL, target_find(name));
  target_require_executable(recipe->path);
  target_require_interpreter(recipe->path);
  if (recipe->fixed_file) recipe->fixed_file = path_in(recipe->directory, recipe->fixed_file);

  if (!recipe->preload) recipe->preload = engine_preload();
  struct image image = image_read(recipe->path);
  if (image.other_sanitizer || (image.links_runtime && !recipe->preload)) return;
  if (!image.linker && !image.script) {
    note("the runtime cannot be loaded into %s, so only signals are seen, without stacks", name);
    return;
  }
  target_require_preloadable(recipe->path);
  recipe->preload = run_preload_list(recipe->preload ? recipe->preload : getenv("LD_PRELOAD"));
}

bool recipe_names_input(const struct recipe *recipe) {
  for (char **word = recipe->words + 1; *word; word++)
    if (strstr(*word, "@@")) return true;
  return false;
}

struct arguments recipe_words_for(const struct recipe *recipe, const char *input) {
  struct arguments words = {0};
  for (char **word = recipe->words; *word; word++) {
    const char *mark = word == recipe->words ? NULL : strstr(*word, "@@");
    arguments_add(&words,
                  mark ? format("%.*s%s%s", (int)(mark - *word), *word, input, mark + 2) : *word);
  }
  return words;
}

char *recipe_text(const struct recipe *recipe) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./_-";
  char *text;
  size_t size;
  FILE *out = checked(open_memstream(&text, &size));
  for (char **word = recipe->words; *word; word++) {
    const char *quote = **word && !(*word)[strspn(*word, plain)] ? "" : "'";
    fprintf(out, "%s%s", word == recipe->words ? "" : " ", quote);
    for (const char *at = *word; *at; at++) fputs(*at == '\'' ? "'\\''" : (char[]){*at, 0}, out);
    fputs(quote, out);
  }
  fclose(out);
  return checked(text);
}
