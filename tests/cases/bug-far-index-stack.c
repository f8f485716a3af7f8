// An index far past a local array lands in a caller's buffer.
// expect: stack-buffer-overflow
// asan: fails
__attribute__((noipa)) static int look(int at) {
  volatile int table[16] = {0};
  return table[at]; // BUG
}
int main(int argc, char **argv) {
  volatile char room[8192] = {0};
  return look(600 + argc) + room[argc];
}
