#include "common.h"

int main(void) {
  if (library_make()[2]) // use
    yes();
}
