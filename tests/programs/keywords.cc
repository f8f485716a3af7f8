// Looks its input up among keywords, in the ways of C++. The first byte says in which.
#include <cstdio>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

static const std::map<std::string, int, std::less<>> ordered{{"namespace", 1}, {"template", 2}};
static const std::unordered_map<std::string, int> hashed{{"constexpr", 1}, {"volatile", 2}};

int main() {
  char input[64] = {};
  size_t size = fread(input, 1, sizeof input, stdin);
  std::string_view view(input + 1, size - 1);
  std::string string(view);
  switch (input[0]) {
  case '=': return string == "equality";
  case 'v': return view == "viewable";
  case 'c': return string.compare("compared") == 0;
  case 's': return view.starts_with("starting");
  case 'f': return string.find("another") != string.npos;
  case 'm': return ordered.count(view);
  case 'h': return hashed.count(string);
  }
}
