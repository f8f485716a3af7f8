#include "target/invocation.h"

#include "elf/binary.h"
#include "target/environment.h"
#include "target/libtool.h"
#include "target/run_options.h"
#include "target/target.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

void invocation_complete(struct invocation *invocation) {
  const char *mistake = environment_mistake();
  if (mistake) fail(STATUS_USAGE, "RETTOKEN_OPTIONS: %s", mistake);
  if (run_is_command(invocation->words))
    invocation->words = run_take_options(invocation->words + 2);
  const char *name = invocation->words[0];
  invocation->socket = run_take_socket(invocation->socket);
  if (invocation->socket && invocation_names_input(invocation))
    fail(STATUS_USAGE, "with a socket the input is a client's data, not a file; leave out @@");
  if (invocation->socket && invocation->fixed_file && !*environment_options().input)
    fail(STATUS_USAGE, "with a socket the input needs no file; leave out -f");
  if (!invocation->directory) invocation->directory = path_in(NULL, ".");
  invocation->path = path_in(strchr(name, '/') ? invocation->directory : NULL, target_find(name));
  target_require_executable(invocation->path);
  target_require_interpreter(invocation->path);
  const char *given = invocation->path;
  invocation->path = libtool_enter(given);
  if (invocation->path != given) target_require_interpreter(invocation->path);
  if (invocation->fixed_file)
    invocation->fixed_file = path_in(invocation->directory, invocation->fixed_file);

  if (!invocation->preload) invocation->preload = engine_preload();
  struct binary binary = binary_read(invocation->path);
  if (invocation->socket && (binary.other_sanitizer || binary.other_server))
    fail(STATUS_FAILED,
         "a socket needs rettoken's runtime, and %s has another; build it with rettoken-gcc or "
         "without instrumentation",
         name);
  if (invocation->socket) target_require_preloadable(invocation->path);
  if (binary.other_sanitizer || (binary.links_runtime && !invocation->preload)) return;
  if (!binary.linker && !binary.script) {
    note("the runtime cannot be loaded into %s, so only signals are seen, without stacks", name);
    return;
  }
  target_require_preloadable(invocation->path);
  invocation->preload =
      run_preload_list(invocation->preload ? invocation->preload : getenv("LD_PRELOAD"));
}

bool invocation_names_input(const struct invocation *invocation) {
  for (char **word = invocation->words + 1; *word; word++)
    if (strstr(*word, "@@")) return true;
  return false;
}

struct arguments invocation_words_for(const struct invocation *invocation, const char *input) {
  struct arguments words = {0};
  for (char **word = invocation->words; *word; word++) {
    const char *mark = word == invocation->words ? NULL : strstr(*word, "@@");
    arguments_add(&words,
                  mark ? format("%.*s%s%s", (int)(mark - *word), *word, input, mark + 2) : *word);
  }
  return words;
}

struct arguments invocation_command(const struct invocation *invocation) {
  struct arguments words = {0};
  if (invocation->socket) {
    const char *loader[] = {"rettoken", "run", format("--socket=%s", invocation->socket), "--"};
    for (size_t i = 0; i < LENGTH_OF(loader); i++) arguments_add(&words, loader[i]);
  }
  char **word = invocation->words;
  do arguments_add(&words, *word++);
  while (*word);
  return words;
}

static char *shell_text(const char *const *words) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./_-";
  char *text;
  size_t size;
  FILE *out = checked(open_memstream(&text, &size));
  for (const char *const *word = words; *word; word++) {
    const char *quote = **word && !(*word)[strspn(*word, plain)] ? "" : "'";
    fprintf(out, "%s%s", word == words ? "" : " ", quote);
    for (const char *at = *word; *at; at++) fputs(*at == '\'' ? "'\\''" : (char[]){*at, 0}, out);
    fputs(quote, out);
  }
  fclose(out);
  return checked(text);
}

char *invocation_text(const struct invocation *invocation) {
  return shell_text(invocation_command(invocation).items);
}

char *invocation_text_reading(const struct invocation *invocation, const char *input) {
  return format("%s < %s", invocation_text(invocation), shell_text((const char *[]){input, NULL}));
}
