#include "common.h"

int main(void) {
  char bytes[64];
  long size = syscall(SYS_read, open("/dev/zero", O_RDONLY), bytes, 16);
  while (size--)
    if (bytes[size]) yes();
}
