#include "common.h"

static struct record { long kind, lengths[8]; } kept;

int main(void) {
  struct record record;
  record.kind = 1;
  *HIDDEN(&kept) = record;
  if (HIDDEN(&kept)->lengths[5]) // use
    yes();
}
