// manual NAME: uses manual poisoning, and what else differs between the back ends.
#define _GLIBCXX_SANITIZE_VECTOR 1
#include "../cases/cases.h"
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <thread>
#include <unistd.h>
#include <vector>

OPAQUE static int load(const volatile void *at) { return *(const volatile char *)at; }
OPAQUE static char *escape() {
  char local[13];
  return hide(local);
}

static void pool(long offset) {
  char *block = (char *)memset(malloc(256), 7, 256);
  ASAN_POISON_MEMORY_REGION(block, 256);
  ASAN_UNPOISON_MEMORY_REGION(block + 64, 13);
  CHECK(load(block + offset) == 7);
}

static void container(long index) {
  std::vector<char> bytes(20);
  bytes.reserve(100);
  bytes.push_back(1);
  bytes.resize(13);
  load(bytes.data() + index);
}

static void remap() {
  char *page = (char *)mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASAN_POISON_MEMORY_REGION(page, 4096);
  munmap(page, 4096);
  load(mmap(page, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

static void unseen_mapping() {
  fill((void *)syscall(SYS_mmap, 0x123456780000L, 4096L, (long)PROT_WRITE,
                       (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L),
       4096);
}

static void nothing() {}
static sigjmp_buf back;
static void jump() { siglongjmp(back, 1); }

// The handler checks memory and jumps away, wherever the signal lands. Checks must outlast that.
static void interrupted() {
  static volatile int signals;
  sigset_t alarm;
  sigemptyset(&alarm), sigaddset(&alarm, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarm, nullptr);
  std::thread other([] {
    while (signals < 200) free(hide(malloc(40))), nest(2, nothing);
  });
  signal(SIGALRM, [](int) { nest(1, jump); });
  itimerval often = {{0, 300}, {0, 300}};
  setitimer(ITIMER_REAL, &often, nullptr);
  sigsetjmp(back, 1);
  if (++signals < 200)
    for (sigprocmask(SIG_UNBLOCK, &alarm, nullptr);;) nest(3, nothing);
  other.join();
  puts("survived"), fflush(stdout);
  load(hide(malloc(13)) + 13);
}

// More frames are left behind than there are fake ones.
static void abandon() {
  static volatile int turns;
  sigsetjmp(back, 0);
  if (++turns < 5000) nest(3, jump);
  sweep();
}

// Frames of different sizes leave their headers at different depths.
template <int size> OPAQUE static void frame_of(int wanted) {
  char bytes[size];
  load(hide(bytes) - (size == wanted));
}
static void after_other_frames(int wanted) {
  frame_of<1>(wanted), frame_of<16>(wanted), frame_of<25>(wanted), frame_of<34>(wanted);
  frame_of<51>(wanted), frame_of<70>(wanted), frame_of<100>(wanted), frame_of<128>(wanted);
}

int main(int argc, char **argv) {
  long number = argc > 2 ? atol(argv[2]) : 0;
#define ON(name) if (!strcmp(argv[1], name))
  ON("pool") pool(number);
  ON("container") container(number);
  ON("returned") load(escape());
  ON("returned-in-thread") std::thread([] { load(escape()); }).join();
  ON("remap") remap();
  ON("unseen-mapping") unseen_mapping();
  ON("interrupted") interrupted();
  ON("abandon") abandon();
  ON("after-other-frames") after_other_frames(number);
  return 0;
}
