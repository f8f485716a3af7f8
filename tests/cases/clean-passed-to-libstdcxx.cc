// References that go to libstdc++.so, and are smaller than their types or never used.
// expect: clean
#include <list>
#include <map>
#include <sstream>
#include <string>
#include <vector>
struct Sink : virtual std::ostream {
  std::stringbuf buffer;
  Sink() { rdbuf(&buffer); }
};
__attribute__((noipa)) const std::string *address_of(const std::string &text) { return &text; }
int main() {
  std::vector<int> numbers(3);
  std::vector<std::string> words(2);
  std::istringstream digits("1 2 3"), letters("a b"), lines("a\nb");
  size_t n = 0, w = 0, l = 0;
  while (digits >> numbers.data()[n]) n++;
  while (letters >> words.data()[w]) w++;
  while (std::getline(lines, words.data()[l])) l++;
  auto *allocators = new std::allocator<char>[1];
  std::string text("text", allocators[1]);
  delete[] allocators;
  Sink *sink = new Sink;
  *sink << 12 << text << std::endl;
  bool streamed = sink->buffer.str() == "12text\n";
  delete sink;
  std::map<int, int> map{{1, 2}};
  std::list<int> list{1, 2}, other{3};
  list.splice(list.end(), other);
  return !(n == 3 && w == 2 && l == 2 && streamed && (--map.end())->second == 2 &&
           address_of(words.data()[2]) == words.data() + 2);
}
