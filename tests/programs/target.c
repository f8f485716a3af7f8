// target [FILE]: echoes its input, then acts on the first byte.
#include "../cases/cases.h"
#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int runs;

OPAQUE static void overflow(void) {
  hide(malloc(13))[13] = 0; // overflow
}
OPAQUE static void classify(const char *text, size_t size) {
  char *copy = memcpy(malloc(size), text, size), kinds[64] = "";
  for (size_t i = 0; i < size && i < sizeof kinds - 1; i++) {
    if (isdigit(copy[i]))
      strcat(kinds, "d");
    else if (isalpha(copy[i]))
      *hide(kinds + i) = 'a';
    else
      fill(kinds + i, 1);
  }
  printf(" run %d %s\n", ++runs, kinds);
  if (size % 2) free(copy);
}
static void spin(void) {
  for (;;) hide(NULL);
}
static void quit(void) { _exit(3); }
static void leave(void) { exit(4); }

int main(int argc, char **argv) {
  char text[4096] = "";
  FILE *input = argc > 1 ? fopen(argv[1], "rb") : stdin;
  CHECK(input);
  size_t size = fread(text, 1, sizeof text - 1, input);
  CHECK(write(STDOUT_FILENO, text, size) == (ssize_t)size);
  sweep();
  classify(text, size);
  sigset_t all;
  sigfillset(&all);
  switch (text[0]) {
  case '!': overflow(); break;
  case 'A': abort();
  case 'B': sigprocmask(SIG_BLOCK, &all, NULL), spin(); break;
  case 'C': CHECK(system(":") == 0), spin(); break;
  case 'D': CHECK(system(":") == 0), overflow(); break;
  case 'E': nest(5, quit); break;
  case 'F': free(hide(text)); break;
  case 'G': syscall(SYS_exit_group, 5); break;
  case 'H': nest(5, spin); break;
  case 'K': raise(SIGKILL); break;
  case 'L': nest(5, leave); break;
  case 'N': *hide(NULL) = 0; break;
  case 'O': nest(1 << 20, spin); break;
  case 'P': pause(); break;
  case 'Q': quick_exit(6);
  case 'R': return atoi(text + 1);
  case 'S': syscall(SYS_exit, 7); break;
  case 'T': kill(getpid(), SIGTERM); break;
  case 'U': {
    char *block = malloc(8 << 20);
    free(hide(block));
    return hide(block)[4 << 20];
  }
  case 'X': execl("/bin/sh", "sh", "-c", "echo replaced; exit 8", NULL);
  }
  return 0;
}
