// Arrays at the end of a structure, or of a nested one or a union, run on into the allocation.
// expect: clean
#include <stdlib.h>
#include <string.h>
struct one {
  int size;
  char text[1];
};
struct four {
  int size;
  char text[4];
};
struct nested {
  long id;
  struct one body;
};
struct either {
  int kind;
  union {
    short words[2];
    char bytes[4];
  } as;
};
int main(int argc, char **argv) {
  volatile struct one *one = malloc(100);
  struct four *four = malloc(100);
  volatile struct nested *nested = malloc(100);
  volatile struct either *either = malloc(100);
  for (int i = 0; i < 39 + argc; i++) one->text[i] = nested->body.text[i] = either->as.words[i] = i;
  strcpy(four->text, "much longer than four bytes");
  return ((volatile struct four *)four)->text[20 + argc] == 0;
}
