// vectors NAME [NUMBER]: uses std::vector. With -DOTHER this is a second object that grows the same
// vectors, and that is built without annotations.
#include <optional>
#include <string>
#include <vector>

using Maybe = std::optional<std::string>; // an empty one leaves most of its bytes unwritten
template <typename T> void grow(std::vector<T> &items, int count, const T &value);

#ifdef OTHER
template <typename T> void grow(std::vector<T> &items, int count, const T &value) {
  if (count % 2)
    while (count--) items.push_back(value);
  else
    items.insert(items.begin(), count, value);
}
template void grow(std::vector<char> &, int, const char &);
template void grow(std::vector<int> &, int, const int &);
template void grow(std::vector<Maybe> &, int, const Maybe &);
#else
#include "../cases/cases.h"
#include <cstring>
#include <deque>

template <typename T> __attribute__((weak)) void grow(std::vector<T> &, int, const T &);

OPAQUE static int load(const volatile void *at) { return *(const volatile char *)at; }

template <typename T> static void spare(size_t capacity, size_t size, long index) {
  std::vector<T> items;
  items.reserve(capacity);
  for (size_t i = 0; i <= size; i++) items.push_back(1);
  items.pop_back();
  load(items.data() + index);
}

// Random changes, against a deque.
template <typename T> static void shuffle(unsigned seed) {
  std::vector<T> items;
  std::deque<T> model;
  for (int turn = 0; turn < 3000; turn++) {
    size_t count = rand_r(&seed) % (turn % 50 ? 12 : 3000), at = rand_r(&seed) % (model.size() + 1);
    T value = static_cast<T>(turn % 3 ? rand_r(&seed) : 0xf7f7f7f7f7f7f7f7);
    auto change = [&, action = rand_r(&seed) % 6](auto &all) {
      if (action == 0) all.push_back(value);
      if (action == 1 && !all.empty()) all.pop_back();
      if (action == 2) all.resize(count, value);
      if (action == 3 && count) all.insert(all.begin() + at, count, value);
      if (action == 4) all.erase(all.begin() + at, all.end());
      if (action == 5) all.assign(count, value);
    };
    change(items), change(model);
    if (turn % 7 == 0) items.shrink_to_fit();
    if (turn % 11 == 0) items.reserve(count);
    if (turn % 13 == 0) items = static_cast<const std::vector<T> &>(std::vector<T>(items));
    CHECK(std::equal(items.begin(), items.end(), model.begin(), model.end()));
  }
}

template <typename T> static void share(int count, const T &value, const T &later) {
  std::vector<T> items;
  items.reserve(61);
  for (int i = 0; i < 8; i++) items.push_back(value);
  grow(items, count, value);
  for (T &item : items) {
    CHECK(item == value);
    item = later;
  }
  items.push_back(later);
  for (const T &item : items) CHECK(item == later);
}

int main(int argc, char **argv) {
  long number = argc > 2 ? atol(argv[2]) : 0;
#define ON(name) if (!strcmp(argv[1], name))
  ON("chars") spare<char>(100, 13, number);
  ON("last-word") spare<int>(4, 3, number);
  ON("large") spare<long>(1 << 24, 1 << 14, number);
  ON("shuffle") shuffle<char>(number), shuffle<short>(number), shuffle<long>(number);
  ON("share-chars") share<char>(number, argc > 3 ? atoi(argv[3]) : 'a', 'b');
  ON("share-ints") share<int>(number, -150000000, 1);
  ON("share-holes") share<Maybe>(number, {}, "text");
  ON("copy") {
    std::vector<char> bytes, source(1 << 17);
    bytes.reserve(source.size());
    memcpy(hide(bytes.data()), source.data(), number);
  }
  return 0;
}
#endif
