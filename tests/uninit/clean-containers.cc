#include "common.h"

#include <map>
#include <optional>
#include <sstream>
#include <variant>
#include <vector>

int main() {
  std::map<std::string, std::optional<long>> values = {{"none", {}}, {"one", 1}};
  std::vector<std::variant<char, std::string>> items(3, 'x');
  items.reserve(100);
  std::ostringstream out;
  try {
    for (auto entry : values) out << entry.first << entry.second.value();
  } catch (const std::exception &error) {
    out << error.what();
  }
  send_away(out.str().data(), out.str().size());
}
