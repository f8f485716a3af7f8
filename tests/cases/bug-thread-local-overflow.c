// Writes one past a thread-local array.
// expect: global-buffer-overflow
// asan: fails
static __thread char line[20];
int main(int argc, char **argv) {
  char *volatile p = line;
  p[19 + argc] = 0; // BUG
  return 0;
}
