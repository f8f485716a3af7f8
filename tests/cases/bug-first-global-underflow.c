// Writes one byte before the program's only global.
// expect: global-buffer-overflow
// asan: fails
char name[24];
int main(int argc, char **argv) {
  char *volatile p = name;
  p[-argc] = 0; // BUG
  return 0;
}
