// Built twice, with and without -DMAIN, so that the linker has two copies of each variable. Given
// an argument, it leaves one of them.
#include <cstring>
inline char banner[5] = "text", neighbour[3] = "ab";
inline thread_local char line[5] = "line";
template <int N> struct Table {
  static constexpr char items[N] = {1, 2, 3};
};
__attribute__((weak)) char fallback[5] = "weak", last[3] = "cd";

__attribute__((noipa)) static bool holds(const char *start, const char *wanted, size_t size) {
  return memcmp(start, wanted, size) == 0;
}
static bool intact() {
  return holds(banner, "text", 5) && holds(neighbour, "ab", 3) && holds(line, "line", 5) &&
         holds(Table<3>::items, "\1\2\3", 3) && holds(fallback, "weak", 5) && holds(last, "cd", 3);
}

#ifdef MAIN
bool intact_elsewhere();
int main(int argc, char **argv) {
  const char *volatile chosen = argc == 1 ? "" : argv[1][0] == 'l' ? line : banner;
  if (argc > 1) return chosen[5];
  return !intact() || !intact_elsewhere();
}
#else
bool intact_elsewhere() { return intact(); }
#endif
