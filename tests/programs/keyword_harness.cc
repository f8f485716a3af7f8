// Each of seven branches needs a keyword. It prints the number of each that is reached, and ends
// the process with status 0 after the last.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

static const std::map<std::string, int, std::less<>> ordered{
    {"namespace", 1}, {"template", 2}, {"typename", 3}};
static const std::unordered_map<std::string, int> hashed{{"constexpr", 1}, {"volatile", 2}};
static constexpr std::string_view table[] = {"alpha_one", "bravo_two", "charlie_3"};

static void reach(int branch) {
  static unsigned reached;
  if (!(reached >> branch & 1)) dprintf(1, "%d", branch);
  if ((reached |= 1 << branch) == 0xfe) _Exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2) return 0;
  std::string_view view(reinterpret_cast<const char *>(data) + 1, size - 1);
  std::string string(view);
  if (data[0] == 'a' && string == "Content-Length") reach(1);
  if (data[0] == 'b' && view == "Transfer-Encoding") reach(2);
  if (data[0] == 'c' && view.starts_with("<!DOCTYPE")) reach(3);
  if (data[0] == 'd' && string.find("boundary=") != string.npos) reach(4);
  if (data[0] == 'e' && ordered.count(view)) reach(5);
  if (data[0] == 'f' && hashed.count(string)) reach(6);
  for (std::string_view word : table)
    if (data[0] == 'g' && view == word) reach(7);
  return 0;
}
