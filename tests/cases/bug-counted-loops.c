// A loop whose checks are made in front of it must still be reported at the access that is wrong.
// expect: heap-buffer-overflow|heap-use-after-free|intra-object-overflow|stack-buffer-overflow
// variants: 12
#include "cases.h"

struct record {
  int cells[100], count;
};

OPAQUE static void set_bytes(char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) bytes[i] = (char)i; // BUG
}
OPAQUE static void set_downwards(int *cells, int from, int to) {
  for (int i = from; i >= to; i--) cells[i] = i; // BUG
}
OPAQUE static void add(int *sums, const int *cells, int count) {
  for (int i = 0; i < count; i++) {
    int sum = sums[i] + cells[i];
    sums[i] = sum + cells[i + 1]; // BUG
  }
}
OPAQUE static int sum_of_pairs(const char *at, const char *end) {
  int sum = 0;
  for (; at != end; at += 2) sum += *at; // BUG
  return sum;
}
OPAQUE static void free_halfway(int *cells, int count) {
  for (int i = 0; i < count; i++) {
    cells[i] = i; // BUG
    if (i == count / 2) free(cells);
  }
}
OPAQUE static long sum_of_small(const long *cells, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) sum += cells[i]; // BUG
  return sum;
}
OPAQUE static long sum_of_large(const long *cells, int count) {
  long sum = 0;
  for (int i = count - 1; i >= 0; i--) sum += cells[i]; // BUG
  return sum;
}
OPAQUE static void set_member(struct record *record, int count) {
  for (int i = 0; i < count; i++) record->cells[i] = i; // BUG
}
OPAQUE static void set_local(int from, int count) {
  int cells[100];
  for (int i = from; i < count; i++) cells[i] = i; // BUG
  hide(cells);
}
OPAQUE static void set_some(char *bytes, const char *wanted, int count) {
  for (int i = 0; i < count; i++)
    if (wanted[i]) bytes[i] = 1; // BUG
}
OPAQUE static void set_far_down(char *end, size_t count) {
  for (size_t i = 1; i <= count; i++) end[-i] = (char)i; // BUG
}
OPAQUE static void count_into(long *counts, const unsigned char *bytes, int count) {
  for (int i = 0; i < count; i++) counts[bytes[i]]++; // BUG
}

static void *block(size_t size) { return hide(calloc(size, 1)); }
static void *freed(size_t size) {
  void *start = block(size), *copy = hide(start);
  free(start);
  return copy;
}

int main(int argc, char **argv) {
  char *wanted = block(201);
  wanted[200] = 1;
  switch (argc) {
  case 1: set_bytes(block(203), 204); break;
  case 2: set_downwards(block(400), 99, -1); break;
  case 3: add(block(400), block(400), 100); break;
  case 4: sum_of_pairs(wanted, wanted + 151); break;
  case 5: free_halfway(block(400), 100); break;
  case 6: sum_of_small(freed(800), 100); break;
  case 7: sum_of_large(freed(1 << 19), 1 << 16); break;
  case 8: set_member(block(sizeof(struct record)), 101); break;
  case 9: set_local(0, 101); break;
  case 10: set_some(block(200), wanted, 201); break;
  case 11: set_far_down((char *)block(200) + 200, 1 << 30); break;
  case 12: count_into(block(8), (unsigned char *)wanted, 201); break;
  }
  return 0;
}
