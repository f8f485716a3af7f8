#include "commands/fuzz/choices.h"

#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define RECORD ".rettoken-settings"

enum { LONGEST_RECORD = 1 << 20 };

struct campaign_choices choices_read(const char *output) {
  struct campaign_choices choices = {0};
  const char *path = path_in(output, RECORD);
  char *text = file_head(path, LONGEST_RECORD);
  if (!text && errno == EACCES)
    fail(STATUS_FAILED, "%s is unreadable: %s; check its permissions", path, strerror(errno));
  bool is_default = false;
  for (char *value; (value = strsep(&text, "\r\n"));) {
    const char *key = strsep(&value, "=");
    if (!value) continue;
    unsigned long number = strtoul(value, NULL, 10);
    if (is_one_of(key, "memory_limit_mb")) {
      choices.memory_limit_mb = number;
      choices.has_memory_limit = true;
    }
    if (is_one_of(key, "memory_limit_is_default")) is_default = number;
    if (is_one_of(key, "leaks")) choices.leaks = number;
    if (is_one_of(key, "timeout_ms")) choices.timeout_ms = number;
    if (is_one_of(key, "run_option") && after(value, "--"))
      arguments_add(&choices.run_options, value);
  }
  choices.has_memory_limit &= !is_default;
  return choices;
}

static void write_text(FILE *file, const char *key, const char *value) {
  if (value && !strpbrk(value, "\r\n")) fprintf(file, "%s=%s\n", key, value);
}

void choices_write(const char *output, const struct campaign_choices *choices) {
  const char *path = path_in(output, RECORD);
  FILE *file = file_create_stream(path);
  fprintf(file, "memory_limit_mb=%lu\n", choices->memory_limit_mb);
  if (!choices->has_memory_limit) fputs("memory_limit_is_default=1\n", file);
  if (choices->leaks) fputs("leaks=1\n", file);
  if (choices->timeout_ms) fprintf(file, "timeout_ms=%lu\n", choices->timeout_ms);
  write_text(file, "ignore", choices->ignore);
  write_text(file, "libtool_wrapper", choices->wrapper);
  for (size_t i = 0; i < choices->run_options.count; i++)
    write_text(file, "run_option", choices->run_options.items[i]);
  file_close_stream(file, path);
}
