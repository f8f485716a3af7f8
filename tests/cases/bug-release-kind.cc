// Releases blocks with a function of another family.
// expect: alloc-dealloc-mismatch
// variants: 5
#include "cases.h"

int main(int argc, char **) {
  if (argc == 1) free(hide(new char));          // BUG
  if (argc == 2) free(hide(new char[1 << 20])); // BUG
  if (argc == 3) delete hide(malloc(1));        // BUG
  if (argc == 4) delete[] hide(malloc(9));      // BUG
  if (argc == 5) delete[] hide(new char);       // BUG
  hide(nullptr);
}
