/* The input's first byte chooses what to do with fresh memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define APART __attribute__((noipa))

static volatile int sink;

struct record {
  char tag;
  int value;
};

APART static struct record *fresh(size_t size) { return malloc(size); }
APART static void ignore(int value, int wanted) {
  if (wanted == '!') sink = 1;
  if (wanted == '?' && value) sink = 2;
}
APART static void load(const struct record *record, int wanted) {
  ignore(record->value, wanted);
  sink++;
}

int main(int argc, char **argv) {
  static unsigned char input[64];
  size_t size = fread(input, 1, sizeof input, argc > 1 ? fopen(argv[1], "rb") : stdin);
  struct record *record = fresh(sizeof *record);
  struct rusage usage;
  switch (input[0]) {
  case 'a': load(record, input[1]); break;
  case 'b': load(record, input[1] ^ 1); return 0;
  case 'c':
    record->tag = 1;
    *fresh(sizeof *record) = *record;
    memcpy(fresh(size + 8), record, size % 8);
    break;
  case 'd':
    for (size_t i = 0; i < size; i++) sink += input[i] * 3;
    break;
  case 'l':
    record = fresh((size_t)input[1] << 20);
    load(record + ((size_t)input[1] << 16), 0);
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt > 3000;
  case 'w':
    record = fresh(1 << 20);
    load(record + 9000, 0);
    sink = record[9000].value;
    memset(record, 0, 1 << 20);
    free(fresh(9 << 20));
    return sink != (int)0xbebebebe || *((char *)calloc(1, 100000 << input[1] % 4) + 90000);
  case 'o': ((volatile char *)record)[sizeof *record + size] = 0; break;
  }
  return 0;
}
