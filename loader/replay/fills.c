#include "replay/fills.h"

#include "target/environment.h"
#include "util/util.h"

#include <stdint.h>

static void use_fill(unsigned fill) {
  environment_append("RETTOKEN_OPTIONS", format("malloc_fill_byte=%u", fill));
}

void fill_use_opposite(void) { use_fill(environment_options().malloc_fill_byte ^ 0xff); }

/* Picks a high value, since small numbers are common in data, but one below 0xf7, the byte that
 * marks a token. */
void fill_use_rare(const char *input) {
  enum { HIGHEST = 0xed, LOWEST = 0x81 };
  size_t counts[256] = {0};
  FILE *file = fopen(input, "re");
  for (int byte; file && (byte = getc_unlocked(file)) != EOF;) counts[byte]++;
  if (file) fclose(file);
  counts[environment_options().malloc_fill_byte] = SIZE_MAX;
  unsigned rarest = HIGHEST;
  for (unsigned fill = HIGHEST; fill >= LOWEST; fill--)
    if (counts[fill] < counts[rarest]) rarest = fill;
  use_fill(rarest);
}
