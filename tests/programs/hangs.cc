// Never ends, in the way that its argument names. Each function `loop_NAME` is where it hangs.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <poll.h>
#include <pthread.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa)) static
#define INLINED __attribute__((always_inline)) static inline

static volatile unsigned long sink;
static volatile size_t big = 1 << 20;
static char buffer[1 << 20];

APART void long_callee() {
  for (int i = 0; i < 100000; i++) sink = sink + i;
}
INLINED void fill() { memset(buffer, 1, big); }
INLINED void count() {
  for (int i = 0; i < 20; i++) sink = sink + i;
}
APART void thrower() { throw std::runtime_error("again"); }
APART void nap() { usleep(500); }
static jmp_buf place;
APART void jumper() { longjmp(place, 1); }

APART void loop_plain() {
  for (;;) sink = 0;
}
APART void loop_callee() {
  for (;;) long_callee();
}
INLINED void loop_inlined() {
  while (big) {
    fill();
    count();
  }
}
APART void loop_malloc() {
  for (;;) {
    char *volatile block = strdup("some text");
    free(block);
  }
}
APART void loop_throw() {
  for (;;) {
    try {
      thrower();
    } catch (const std::exception &) {
      sink = 1;
    }
  }
}
APART void loop_jump() {
  for (;;)
    if (!setjmp(place)) jumper();
}
APART void loop_naps() {
  for (;;) nap();
}
APART void loop_sleep() {
  sleep(1000);
  puts("woke early");
}
APART void loop_read() {
  int ends[2];
  if (pipe(ends) == 0 && read(ends[0], buffer, 1) < 0) puts("woke early");
}
APART void loop_pause() {
  pause();
  puts("woke early");
}
APART void loop_blocked() {
  sigset_t all;
  sigfillset(&all);
  for (;;) {
    sigprocmask(SIG_BLOCK, &all, nullptr);
    long_callee();
  }
}
APART void loop_alarm() {
  signal(SIGALRM, [](int) { sink = 2; });
  ualarm(1000, 1000);
  for (;;) long_callee();
}
APART void *loop_thread(void *) {
  for (;;) long_callee();
}
APART void *idle(void *) {
  for (;;) poll(nullptr, 0, -1);
}
APART void loop_cancel() {
  pthread_t thread;
  pthread_create(&thread, nullptr, idle, nullptr);
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
  for (;;) sink = 0;
}
APART void loop_child() {
  for (;;) sink = 0;
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
  setbuf(stdout, nullptr);
  if (is("input") && getchar() != EOF) loop_plain();
  if (is("plain")) loop_plain();
  if (is("callee")) loop_callee();
  if (is("inlined")) loop_inlined();
  if (is("malloc")) loop_malloc();
  if (is("throw")) loop_throw();
  if (is("jump")) loop_jump();
  if (is("naps")) loop_naps();
  if (is("sleep")) loop_sleep();
  if (is("read")) loop_read();
  if (is("pause")) loop_pause();
  if (is("blocked")) loop_blocked();
  if (is("alarm")) loop_alarm();
  if (is("cancel")) loop_cancel();
  if (is("thread")) {
    pthread_t threads[2];
    pthread_create(&threads[0], nullptr, idle, nullptr);
    pthread_create(&threads[1], nullptr, loop_thread, nullptr);
    pthread_join(threads[1], nullptr);
  }
  if (is("child")) {
    if (fork() == 0) loop_child();
    wait(nullptr);
  }
}
