// A system call made through syscall() fills more than a stack buffer.
// expect: stack-buffer-overflow
// asan: fails
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv) {
  char seed[16];
  syscall(SYS_getrandom, seed, 23 + argc, 0); // BUG
  return 0;
}
