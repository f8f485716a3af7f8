#include "common.h"

struct Shape {
  virtual int area() = 0;
  int scale;
};

struct Square : Shape {
  int area() override { return side * scale; }
  int side = 3;
};

int main() {
  Square square;
  if (HIDDEN(&square)->area() > 1) // use
    yes();
}
