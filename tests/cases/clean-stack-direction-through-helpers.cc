// Finds the stack's direction with a comparison that lies two calls away from the first variable.
// expect: clean
#include <functional>
__attribute__((noinline)) static void is_below(const void *outer, bool *result) {
  int inner = 0;
  *result = std::less<const void *>()(&inner, outer);
}
__attribute__((noinline)) static bool grows_down() {
  int outer = 0;
  bool result;
  is_below(&outer, &result);
  return result;
}
int main() { return !grows_down(); }
