// Freed and overflowed objects that only libstdc++.so would read.
// expect: heap-use-after-free|heap-buffer-overflow
// variants: 7
#include <iostream>
#include <list>
#include <set>
#include <sstream>
#include <string>
struct Base {
  virtual ~Base() {}
};
struct Derived : Base {};
template <typename T> T *freed(T *volatile object) {
  delete object;
  return object;
}
int main(int argc, char **) {
  std::istringstream in("12 words");
  std::string text = "text", *volatile texts = new std::string[2];
  auto numbers = new std::set<int>{1, 2};
  auto first = numbers->begin();
  delete numbers;
  std::list<int> list{1, 2};
  auto gone = list.begin();
  list.pop_front();
  switch (argc) {
  case 1: *freed(new std::ostringstream) << 1; break;                // BUG
  case 2: text = *freed(new std::string("old")); break;              // BUG
  case 3: std::cout << texts[2]; break;                              // BUG
  case 4: in >> *freed(new int); break;                              // BUG
  case 5: return *++first;                                           // BUG
  case 6: list.insert(gone, 3); break;                               // BUG
  case 7: return !dynamic_cast<Derived *>(freed<Base>(new Derived)); // BUG
  }
}
