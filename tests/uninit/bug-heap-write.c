#include "common.h"

int main(void) {
  char *text = hidden(malloc(32));
  memcpy(text, "half", 4);
  sink = (int)write(open("/dev/null", O_WRONLY), text, 8); // use
}
