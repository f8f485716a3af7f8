#include "common.h"

int main(void) {
  unsigned *words = hidden(malloc(16));
  memset(words, 0xbe, 16);
  if (HIDDEN(words)[2] == 0xbebebebe) yes();
  send_away(words, 16);
}
