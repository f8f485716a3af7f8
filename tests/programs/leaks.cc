// Loses an object, while the C++ library and a static object keep theirs.
#include <iostream>
#include <map>
#include <sanitizer/lsan_interface.h>
#include <string>

namespace shop {
std::map<int, std::string> stock;

__attribute__((noipa)) void forget() {
  int *volatile numbers = new int[5];
  numbers[0] = 1;
  numbers = nullptr;
}
} // namespace shop

int main() {
  shop::stock[1] = std::string(100, 'x');
  std::cout << shop::stock.size();
  __sanitizer_print_stack_trace();
  shop::forget();
}
