#include "common.h"

int main(void) {
  char header[16];
  sink = (int)read(open("/dev/null", O_RDONLY), header, sizeof header);
  if (header[4] == 'x') // use
    yes();
}
