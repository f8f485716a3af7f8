// covered [FILE]: the input's first byte chooses a path. A comment after a line lists the inputs
// that reach it; "all" stands for every input, and "none" for none.
// clang-format off
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static volatile int sink, yes = 1;
static jmp_buf way_out;

__attribute__((constructor)) static void start_up(void) {
  sink = 1; // all
}

static inline __attribute__((always_inline)) int inlined(int value) {
  if (sink == 77) // i
    puts("rare"); // none
  return value + sink; // i
}

static APART int refuse(int letter) {
  if (letter == 'r') // r s
    return -1; // r
  sink = 2; // s
  return sink; // s
}

// GCC cannot know that these two never return.
static APART void leave(void) {
  exit(0); // e
}

static APART void jump(void) {
  longjmp(way_out, 1); // j
}

static APART void crash(void) {
  volatile char *block = malloc(4); // c
  sink = 3; // c
  block[3 + yes] = 0; // c
  sink = 4; // none
  free((void *)block); // none
}

static APART void deep(void) {
  sink = 5; // none
  sink = 6; // none
  sink = 7; // none
}

static APART void gate(int letter) {
  if (letter == 'G') { // g
    sink = 8; // none
    deep(); // none
  }
}

// The blocks that stop here have no counter, since a branch ends them.
static APART void stop(int letter) {
  if (letter == 'e') { // e j c h
    sink = 9; // e
    leave(); // e
    if (sink) puts("left"); // none
  } else if (letter == 'j') {
    sink = 10; // j
    jump(); // j
    if (sink) puts("jumped"); // none
  } else if (letter == 'c') {
    sink = 11; // c
    crash(); // c
    if (sink) puts("crashed"); // none
  } else {
    sink = 12; // h
    while (yes) sink++; // h
  }
  sink = 13; // none
}

int main(int argc, char **argv) {
  sink = 14; // all
  FILE *input = argc > 1 ? fopen(argv[1], "rb") : stdin;
  volatile int letter = fgetc(input); // all
  if (setjmp(way_out)) {
    sink = 15; // j
    return 0;
  }
  if (letter == 'i')
    sink = inlined(letter); // i
  else if (letter == 'r' || letter == 's')
    refuse(letter); // r s
  else if (letter == 'g')
    gate(letter); // g
  else
    stop(letter); // e j c h
  sink = 16; // i r s g
  return 0;
}
