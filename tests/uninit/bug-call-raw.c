#include "common.h"

int main(void) {
  char bytes[8];
  syscall(SYS_write, open("/dev/null", O_WRONLY), bytes, sizeof bytes); // use
}
