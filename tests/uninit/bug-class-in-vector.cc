#include "common.h"

#include <vector>

struct Point {
  Point() : x(0) {}
  int x, y;
};

int main() {
  std::vector<Point> points(3);
  points.push_back(points[0]);
  if (HIDDEN(points.data())[3].y) // use
    yes();
}
