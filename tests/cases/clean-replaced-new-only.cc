// The program's operator new calls malloc, and the library's operator delete releases the block.
// expect: clean
// asan: fails, it reports a mismatch
#include "cases.h"

void *operator new(size_t size) { return malloc(size); }
int main() {
  delete (long *)hide(new long);
  delete[] hide(new char[5]);
}
