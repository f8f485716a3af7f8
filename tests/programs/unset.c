// unset [FILE]: the first byte chooses what is done with uninitialised memory. It echoes that byte
// and the input's length. With -DLIBRARY it is a library, whose `obey` -DCALLER's main calls.
// With -DOPENS=PATH too, main opens that library itself.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int obey(const unsigned char *input);

#ifndef CALLER
#define APART __attribute__((noipa))

static volatile int sink;

static APART int *fresh(void) {
  return malloc(4 * sizeof(int)); // allocation
}

static APART void touch(void *object) { (void)object; }

static APART void on_heap(void) {
  if (fresh()[1] == 7) sink++; // heap
}

static APART void on_stack(void) {
  int numbers[4];
  touch(numbers);
  if (numbers[2] == 7) sink++; // stack
}

static APART void in_libc(void) {
  sink = strcmp((char *)fresh(), "seven"); // libc
}

static APART void in_system_call(void) {
  sink = write(fileno(fopen("/dev/null", "w")), fresh(), 4); // call
}

static APART void printed(void) {
  char text[64];
  snprintf(text, sizeof text, "%d %x", *fresh(), 1); // printed
  touch(text);
}

static APART void again_and_again(void) {
  volatile int *number = fresh();
  if (*number == 1) sink++; // first
  if (*number == 2) sink++;
  if (*number == 3) sink++;
  if (*number == 4) sink++;
  if (*number == 5) sink++;
  if (*number == 6) sink++;
}

static APART void flushed_at_exit(void) {
  FILE *file = fopen("/dev/null", "w");
  char *bytes = malloc(8); // flushed
  fwrite(bytes, 1, 8, file);
}

// The load sees the fill, but the branch depends on none of those bits.
static APART void harmless(void) {
  volatile int *number = fresh();
  *(volatile char *)number = 1;
  volatile int mask = 0xff;
  if ((*number & mask) == 7) sink++;
}

int obey(const unsigned char *input) {
#ifdef TAME // for a fuzzer, which would find the hangs
  if (*input != 'H') return 0;
#endif
  switch (*input) {
  case 'H': on_heap(); break;
  case 'S': on_stack(); break;
  case 'L': in_libc(); break;
  case 'W': in_system_call(); break;
  case 'P': printed(); break;
  case 'A': again_and_again(); break;
  case 'F': flushed_at_exit(); break;
  case 'h': harmless(); break;
  case '2': on_heap(), on_stack(); break;
  case 'C': on_heap(), abort();
  case 'T': on_heap(), pause(); break;
  case 'O': on_heap(), ((volatile char *)fresh())[16] = 0; break;
  case 'K':
    if (fork() == 0) on_heap(), _exit(0);
    wait(NULL);
    break;
  case 'c': sink += input[1] == 7; break;
  case 'x': return 7;
  case 'a': abort();
  case 'i':
    harmless();
    __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0");
    break;
  case 't': harmless(), pause(); break;
  }
  return 0;
}
#endif

#ifndef LIBRARY
int main(int argc, char **argv) {
  static unsigned char input[1 << 20];
  FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
  size_t size = file ? fread(input, 1, sizeof input, file) : 0;
  printf("%c %zu\n", *input, size);
  fflush(stdout);
#ifdef OPENS
  int (*obey)(const unsigned char *) = dlsym(dlopen(OPENS, RTLD_NOW), "obey");
#endif
  return obey(input);
}
#endif
