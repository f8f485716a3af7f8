// The program of the campaign in out/. Bug ids depend on its lines, so it must stay as it is.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static APART volatile char *fresh(void) { return malloc(8); }

static APART void overflow(void) { fresh()[8] = 0; }

static APART void insist(int letter) { assert(letter != 'B'); }

static APART void use_unset(void) {
  if (fresh()[1] == 7) puts("seven");
}

int main(int argc, char **argv) {
  FILE *input = argc > 1 ? fopen(argv[1], "rb") : NULL;
  int letter = input ? fgetc(input) : EOF;
  if (letter == 'A') overflow();
  insist(letter);
  if (letter == 'C') use_unset();
  return 0;
}
