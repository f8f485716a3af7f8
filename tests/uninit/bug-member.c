#include "common.h"

struct record {
  int kind, length;
};

APART static void begin(struct record *record) { record->kind = 1; }

int main(void) {
  struct record record;
  begin(&record);
  if (record.length) // use
    yes();
}
