// Runs counted loops for as many turns as its input says.
#include "../cases/cases.h"

#include <unistd.h>

struct table {
  int cells[500];
};

OPAQUE static int sum(const int *cells, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += cells[i];
  return total;
}
OPAQUE static void choose(int *at, const int *end) {
  for (; at != end; at += 2)
    if (*at % 3) *at = 0;
}
OPAQUE static void number(struct table *table, int count) {
  for (int i = 0; i < count; i++) table->cells[i] = i;
}
OPAQUE static void local(int count) {
  int cells[500];
  for (int i = 0; i < count; i++) cells[i] = i;
  hide(cells);
}
OPAQUE static void divide(int *cells, int count) {
  for (int i = 0; i < count; i++) cells[i] = 1000 / (cells[i] - 60);
}

int main(void) {
  char text[8] = "";
  CHECK(read(0, text, sizeof text - 1) > 0);
  int count = atoi(text);
  struct table *table = calloc(1, sizeof *table);
  number(table, count);
  sum(table->cells, count);
  sum(table->cells, count);
  local(count);
  if (count == 99) divide(table->cells, count);
  choose(table->cells, table->cells + count / 2 * 2);
  return 0;
}
