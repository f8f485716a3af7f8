// Streams a std::string that lay in a vector's old storage; the reads are in libstdc++.so.
// expect: heap-use-after-free
// asan: fails, at -O0 only
#include <iostream>
#include <string>
#include <vector>
int main() {
  std::vector<std::string> names(2, "abc");
  const std::string &first = names[0];
  names.resize(50);
  std::cout << first << '\n'; // BUG
}
