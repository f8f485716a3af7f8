// Leaves each kind of static variable through a pointer, to the right or to the left.
// expect: global-buffer-overflow
// variants: 10
template <int N> struct Table { static int items[N]; };
template <int N> int Table<N>::items[N];
struct Codec {
  static constexpr short widths[3] = {1, 2, 4};
};
inline char banner[5] = "text";
inline char *scratch() {
  static char bytes[7];
  return bytes;
}
inline thread_local char line[9] = "text";
__attribute__((weak)) char fallback[6];
alignas(256) char aligned[10];
const char *const names[] = {"a", "b"};
__attribute__((noipa)) char at(const void *start, int offset) {
  return static_cast<const char *>(start)[offset];
}
int main(int argc, char **) {
  switch (argc) {
  case 1: return at(Table<3>::items, 12) + 1; // BUG
  case 2: return at(Codec::widths, 6) + 2;    // BUG
  case 3: return at(Codec::widths, -1) + 3;   // BUG
  case 4: return at(banner, 5) + 4;           // BUG
  case 5: return at(scratch(), 7) + 5;        // BUG
  case 6: return at(line, -32) + 6;           // BUG
  case 7: return at(fallback, 6) + 7;         // BUG
  case 8: return at(aligned, -1) + 8;         // BUG
  case 9: return at(aligned, 10) + 9;         // BUG
  case 10: return at(names, -8) + 10;         // BUG
  }
}
