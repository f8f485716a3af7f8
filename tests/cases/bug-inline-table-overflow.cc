// Reads one past a class's static constexpr table, which is a weak (COMDAT) symbol.
// expect: global-buffer-overflow
// asan: fails
struct Codec {
  static constexpr int widths[5] = {1, 2, 4, 8, 16};
};
int main(int argc, char **) {
  volatile int width = Codec::widths[4 + argc]; // BUG
}
