#include "options/settings.h"

#include "util/util.h"

#include <string.h>

const struct setting *settings(void) {
  const struct setting rows[] = {
#define OPTION(key, argument, initial, help) {#key, argument, help, initial, SETTING_LOADER},
#include "options/run-options.def"
#define CHOICE(key, source, values, help)                                                          \
  {#key, values, help, format("%.*s", (int)strcspn(values, "|"), values), SETTING_##source},
#define NUMBER(key, source, initial, maximum, help)                                                \
  {#key, format("0..%u", (unsigned)(maximum)), help, format("%u", (unsigned)(initial)),            \
   SETTING_##source},
#define FLAG(key, source, initial, help)                                                           \
  {#key, "0|1", help, format("%d", initial), SETTING_##source},
#define PATH(key, source, help)                                                                    \
  {#key, is_one_of(#key, "socket") ? "SOCKET" : "PATH", help, NULL, SETTING_##source},
#include "options.def"
      {0}};
  static struct setting kept[sizeof rows / sizeof *rows];
  return memcpy(kept, rows, sizeof rows);
}
