#include "common.h"

int main(void) {
  char *bytes = hidden(malloc(300003));
  memset(bytes, 0, 300002);
  if (HIDDEN(bytes)[300002]) // use
    yes();
}
