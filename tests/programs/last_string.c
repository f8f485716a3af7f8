/* Measures an unterminated string in the last block of the small nursery. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char *volatile last = malloc(8);
  for (char *next; (uintptr_t)(next = malloc(8)) - (uintptr_t)last < 4096;) last = next;
  memset(last, 'x', 8);
  return strlen(last) == 3;
}
