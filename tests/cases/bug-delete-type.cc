// Deletes with the wrong size or alignment.
// expect: new-delete-type-mismatch
// variants: 5
#include "cases.h"
#include <new>

struct Base {
  int id;
};
struct Derived : Base {
  char extra;
};
int main(int argc, char **) {
  const std::align_val_t wide{64}, wider{128};
  if (argc == 1) delete (Base *)hide(new Derived);                    // BUG
  if (argc == 2) operator delete[](hide(operator new[](10)), 11);     // BUG
  if (argc == 3) operator delete(hide(operator new(64, wide)));       // BUG
  if (argc == 4) operator delete(hide(operator new(64)), wide);       // BUG
  if (argc == 5) operator delete(hide(operator new(8, wide)), wider); // BUG
  hide(nullptr);
}
