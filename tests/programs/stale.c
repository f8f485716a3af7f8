/* A harness that frees a block of SIZE bytes in its input number FREED, and reads it in number
 * USED. Every 64th input allocates and frees a megabyte between the two. */
#include <stdlib.h>

static long variable(const char *name) { return atol(getenv(name)); }

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  static long inputs;
  static char *volatile stale, *volatile other;
  long bytes = variable("SIZE");
  if (++inputs == variable("FREED")) free(stale = malloc(bytes));
  for (long done = 0; inputs % 64 == 0 && done < 1 << 20; done += bytes)
    free(other = malloc(bytes));
  other = malloc(bytes);
  if (inputs == variable("USED")) *other = stale[bytes / 2];
  free(other);
  return 0;
}
