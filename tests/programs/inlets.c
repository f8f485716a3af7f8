// inlets WAY [FILE]: takes its input in that way, from FILE or else from the standard input, and
// overflows a block if the input starts with "!". The ways "none" and "early" leave it untouched.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void overflow(void) {
  volatile char *volatile block = malloc(8);
  block[8] = 0; // overflow
}

static int open_input(const char *path) { return path ? open(path, O_RDONLY) : STDIN_FILENO; }

static int first_byte(int fd) {
  char byte = 0;
  return pread(fd, &byte, 1, 0) == 1 ? byte : 0;
}

static int take(const char *way, const char *path) {
  struct stat status;
  if (!strcmp(way, "read")) return first_byte(open_input(path));
  if (!strcmp(way, "stdio")) return fgetc(path ? fopen(path, "r") : stdin);
  if (!strcmp(way, "reopen")) return first_byte(open(path ? path : "/dev/stdin", O_RDONLY));
  if (!strcmp(way, "mmap")) {
    const char *bytes = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open_input(path), 0);
    return bytes == MAP_FAILED ? 0 : *bytes;
  }
  if (!strcmp(way, "large")) {
    int error = path ? stat(path, &status) : fstat(STDIN_FILENO, &status);
    return !error && status.st_size >= 100 ? first_byte(open_input(path)) : 0;
  }
  if (!strcmp(way, "child")) {
    int result;
    if (fork() == 0) _exit(first_byte(open_input(path)));
    return wait(&result) > 0 ? WEXITSTATUS(result) : 0;
  }
  if (!strcmp(way, "early")) overflow();
  fputs("usage: inlets WAY [FILE]\n", stderr);
  return 0;
}

int main(int argc, char **argv) {
  if (argc > 1 && take(argv[1], argv[2]) == '!') overflow();
  return 0;
}
