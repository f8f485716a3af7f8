/* Whatever the text, the options stay within their bounds and a refusal is explained. */
#include "harness.h"

#include "common/options.h"

static void check_bounds(const struct options *parsed) {
#define CHOICE(key, source, values, help)
#define NUMBER(key, source, initial, maximum, help) assert(parsed->key <= (maximum));
#define FLAG(key, source, initial, help) assert(parsed->key <= 1);
#define PATH(key, source, help) assert(memchr(parsed->key, 0, OPTION_PATH_MAX));
#include "options.def"
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size), error[100] = "";
  struct options own = options, foreign = options;
  assert(options_parse(&foreign, text, OPTION_ASAN, error, sizeof error));
  bool accepted = options_parse(&own, text, OPTION_OWN, error, sizeof error);
  assert(accepted == !error[0]);
  check_bounds(&own);
  check_bounds(&foreign);
  assert(!own.socket[0] || endpoint_parse(&(struct endpoint){0}, own.socket));
  assert(foreign.executor == options.executor && !foreign.stats[0]);
  free(text);
  return 0;
}
