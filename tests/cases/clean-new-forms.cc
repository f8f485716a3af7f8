// Every form of new meets its own delete: sized, aligned, virtual, nothrow and with array cookies.
// expect: clean
#include "cases.h"
#include <new>

struct Base {
  virtual ~Base() {}
};
struct Other {
  virtual ~Other() {}
};
struct Derived : Base, Other {
  char bytes[37];
};
struct alignas(128) Aligned : Base {};
struct Throws {
  Throws() { throw 1; }
};

template <class T> static T *kept(T *object) {
  CHECK((size_t)hide(object) % alignof(T) == 0);
  return (T *)hide(object);
}
int main() {
  delete kept<Other>(new Derived);
  delete kept<Base>(new Aligned);
  delete[] kept(new Derived[3]);
  delete[] kept(new Aligned[3]);
  delete[] kept(new char[0]);
  delete kept(new (std::nothrow) Aligned);
  operator delete(hide(operator new(0)), size_t(0));
  operator delete(hide(operator new(9)));
  operator delete(hide(nullptr), 8);
  try {
    kept(new (std::nothrow) Throws[2]);
  } catch (int) {
  }
}
