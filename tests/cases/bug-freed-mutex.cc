// Locks and unlocks a mutex whose owner has been deleted.
// expect: heap-use-after-free
// asan: fails
#include <mutex>
struct Session {
  std::mutex lock;
  int users = 0;
};
int main() {
  Session *volatile session = new Session;
  session->lock.lock();
  delete session;
  session->lock.unlock(); // BUG
}
