// An index runs from a std::array member into the member after it.
// expect: intra-object-overflow
// asan: fails
#include <array>
struct Decoder {
  std::array<int, 6> lengths;
  int count;
};
__attribute__((noipa)) static void store(Decoder &decoder, unsigned at) {
  decoder.lengths[at] = 7; // BUG
}
int main(int argc, char **) {
  Decoder decoder{};
  store(decoder, 5 + argc);
}
