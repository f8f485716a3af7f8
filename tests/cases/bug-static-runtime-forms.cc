// Mismatches in a program that links the C++ library statically, and exports its operators.
// expect: alloc-dealloc-mismatch|new-delete-type-mismatch
// flags: -static-libstdc++ -rdynamic
// variants: 4
#include <cstdlib>
#include <new>
template <typename T> T *hidden(T *volatile pointer) { return pointer; }
int main(int argc, char **) {
  switch (argc) {
  case 1: free(hidden(new int)); break;                                          // BUG
  case 2: delete[] hidden(new (std::nothrow) int); break;                        // BUG
  case 3: operator delete(hidden(operator new(8)), 16); break;                   // BUG
  case 4: operator delete(hidden(operator new(8, std::align_val_t(64)))); break; // BUG
  }
}
