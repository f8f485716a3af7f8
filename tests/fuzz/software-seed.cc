// Built into the seed of the software harness: a library with a jump table, a call through the PLT
// and a landing pad, whose segments end within the fuzzer's limit on the size of an input.
#include <cstring>

int callee(int value);

int choose(const char *text, int kind) {
  try {
    switch (kind) {
    case 0: return callee(1) + 1;
    case 1: return std::strcmp(text, "seed");
    case 2: return text[0];
    case 3: return text[1] * 3;
    case 4: return callee(text[2]);
    default: return 0;
    }
  } catch (...) {
    return -1;
  }
}
