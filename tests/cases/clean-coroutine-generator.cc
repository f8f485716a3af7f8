// A C++20 generator keeps an array across suspensions and is destroyed before it finishes.
// expect: clean
// flags: -std=c++20
#include <coroutine>

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

static Generator fibonacci() {
  int recent[3] = {0, 1, 1};
  for (int i = 0;; i++) {
    co_yield recent[i % 3];
    recent[i % 3] = recent[(i + 1) % 3] + recent[(i + 2) % 3];
  }
}

int main() {
  Generator numbers = fibonacci();
  for (int i = 0; i <= 20; i++) numbers.handle.resume();
  int value = numbers.handle.promise().value;
  numbers.handle.destroy();
  return value != 6765;
}
