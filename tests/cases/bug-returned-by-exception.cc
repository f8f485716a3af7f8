// A handler uses a local of the function that threw.
// expect: stack-use-after-return
// not-in: tree shadow
#include "cases.h"

#include <string>

OPAQUE static void parse() {
  std::string text = "short";
  throw hide(text.c_str());
}

int main() {
  try {
    parse();
  } catch (char *message) {
    return *message; // BUG
  }
}
