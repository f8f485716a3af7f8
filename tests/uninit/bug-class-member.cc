#include "common.h"

class Parser {
public:
  APART Parser() : position_(0) {}
  APART void step() {
    if (strict_) // use
      yes();
  }

private:
  int position_;
  bool strict_;
};

int main() { HIDDEN(new Parser)->step(); }
