// state FILE: the input is a sign and a name from state.def. The run aborts if it finds that state
// changed. With the sign `+` it then changes it; with `!` it changes it and leaves by _exit;
// with `2` it changes it and looks again.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <asm/prctl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

enum { PAGE = 4096, LARGE = 1 << 20, SKIPPED = 77 };

static struct {
  char **argv, *local, *block, *large, *pages, *untouched, *file, *guarded, *hole, *brk;
  int fd, next_fd, core_count, priority;
  rlim_t stack_limit;
  FILE *stream;
} old;
static int data = 5;
static char bss[1 << 16];
static __thread int per_thread;
static const _Alignas(PAGE) char constant[PAGE] = "o";

static char *skip(void) { _exit(SKIPPED); }
static void ignore(int number) {}
static void say_goodbye(void) { puts("goodbye"); }

static char *map(void *at, size_t size, int flags) {
  return mmap(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}
static bool is_mapped(void *page) { return mincore(page, PAGE, &(unsigned char){0}) == 0; }
OPAQUE static bool is_zero(const char *start, size_t size) {
  return !start[0] && !memcmp(start, start + 1, size - 1);
}
static void outgrow_nursery(void) {
  for (int i = 0; i < 600; i++) free(hide(memset(hide(malloc(i * 100)), 1, i * 100)));
  memset(hide(malloc(LARGE)), 1, LARGE);
}
OPAQUE __attribute__((no_sanitize_address)) static char deep_byte(bool set) {
  char frame[LARGE];
  if (set) memset(hide(frame), 'x', 512);
  return hide(frame)[256];
}
static bool child_sees(const char *byte) {
  int status;
  if (!fork()) _exit(*byte);
  return wait(&status) > 0 && WEXITSTATUS(status) == *byte;
}
static void overwrite_constant(void) {
  mprotect(hide(constant), PAGE, PROT_READ | PROT_WRITE);
  *hide(constant) = 0;
  mprotect(hide(constant), PAGE, PROT_READ);
}

static char behind_guard(void) {
  mprotect(old.guarded, PAGE, PROT_READ);
  return *hide(old.guarded);
}

static bool is_next_descriptor(int expected) {
  int fd = open(old.argv[0], O_RDONLY);
  return close(fd) == 0 && fd == expected;
}
static bool is_program(int fd) { return pread(fd, bss, 2, 0) == 2 && bss[1] == 'E'; }
static bool can_lock(void) {
  int fd = open(".", O_RDONLY);
  return flock(fd, LOCK_EX | LOCK_NB) == 0 && close(fd) == 0;
}

static sighandler_t action(int number) {
  struct sigaction current;
  return sigaction(number, NULL, &current), current.sa_handler;
}
static void block(int number) { // 0 blocks every signal
  sigset_t set;
  number ? (sigemptyset(&set), sigaddset(&set, number)) : sigfillset(&set);
  sigprocmask(SIG_BLOCK, &set, NULL);
}
static bool is_blocked(int number) {
  sigset_t set;
  return sigprocmask(SIG_BLOCK, NULL, &set), sigismember(&set, number);
}
static bool is_pending(int number) {
  sigset_t set;
  return sigpending(&set), sigismember(&set, number);
}
static void *alternate_stack(void) {
  stack_t stack;
  return sigaltstack(NULL, &stack), stack.ss_sp;
}
static bool timer_runs(int which) {
  struct itimerval timer;
  return getitimer(which, &timer), timer.it_value.tv_sec;
}

static rlim_t descriptor_limit(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_NOFILE, &limit), limit.rlim_cur;
}
static rlim_t stack_limit(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_STACK, &limit), limit.rlim_cur;
}
static void double_stack_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = 2 * old.stack_limit;
  if (old.stack_limit > 64 * LARGE || setrlimit(RLIMIT_STACK, &limit) != 0) skip();
}
OPAQUE __attribute__((no_sanitize_address)) static void outgrow_stack(void) {
  double_stack_limit();
  *hide(__builtin_alloca(old.stack_limit + LARGE)) = 1;
}
static bool stack_has_grown(void) {
  return is_mapped((void *)((uintptr_t)old.local - old.stack_limit - LARGE / 2 & -PAGE));
}
static int core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores), CPU_COUNT(&cores);
}
static void keep_to_one_core(void) {
  cpu_set_t cores = {0};
  CPU_SET(sched_getcpu(), &cores);
  if (old.core_count == 1 || sched_setaffinity(0, sizeof cores, &cores) != 0) skip();
}
static bool has_name(const char *name) {
  char current[16];
  return prctl(PR_GET_NAME, current), !strcmp(current, name);
}
static bool x87_adds_up(void) {
  volatile long double one = 1;
  return one + one == 2;
}
static void fill_x87_stack(void) { __asm__ volatile(".rept 8; fld1; .endr"); }
static long gs_base(void) {
  long base;
  return syscall(SYS_arch_prctl, ARCH_GET_GS, &base), base;
}
static void raw(long number, long first, long second) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second) : "rcx", "r11", "memory");
}

static int thread_count(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks), tasks.st_nlink - 2;
}
// Coverage from a thread that outlives main would depend on the scheduler, so it runs libc's code.
static void *mark(void *unused) { return bss[0] = 1, NULL; }
static pthread_t start_thread(bool endless) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, endless ? (void *(*)(void *))pause : mark, NULL) == 0);
  return thread;
}

#define CALL(...)
#define UNDONE STATE
#define STATE(name, fresh, ...)                                                                    \
  static bool fresh_##name(void) { return fresh; }                                                 \
  static void change_##name(void) { __VA_ARGS__; }
#include "state.def"
#undef STATE

static const struct {
  const char *name;
  bool (*fresh)(void);
  void (*change)(void);
} states[] = {
#define STATE(name, ...) {#name, fresh_##name, change_##name},
#include "state.def"
};

static void start_up(void) {
  old.block = memset(malloc(100), 'o', 100);
  old.large = memset(valloc(LARGE), 'o', LARGE);
  old.pages = memset(map(NULL, 3 * PAGE, 0), 'o', 3 * PAGE);
  old.guarded = memset(map(NULL, 2 * PAGE, 0), 'o', 2 * PAGE);
  mprotect(old.guarded, PAGE, PROT_NONE);
  old.untouched = map(NULL, 2 * LARGE, 0);
  old.hole = (char *)0x123400000000;
  old.brk = sbrk(0);
  old.core_count = core_count();
  old.priority = getpriority(PRIO_PROCESS, 0);
  old.stack_limit = stack_limit();
  old.fd = open(old.argv[0], O_RDONLY);
  old.file = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, old.fd, 0);
  old.stream = fopen(old.argv[0], "r");
  old.next_fd = fileno(old.stream) + 1;
  lseek(old.fd, 1, SEEK_SET);
}

int main(int argc, char **argv) {
  char local = 'o', request[64] = "";
  old.argv = argv, old.local = &local;
  start_up();
  if (getenv("WITH_SIGNALS")) sysv_signal(SIGUSR2, ignore), block(SIGURG);
  int input = open(argv[1], O_RDONLY);
  CHECK(read(input, request, sizeof request - 1) > 0 && close(input) == 0);

  size_t row = 0;
  while (strcmp(states[row].name, request + 1)) row++;
  if (!states[row].fresh()) abort();
  if (*request != '?') states[row].change();
  if (*request == '!') _exit(0);
  if (*request == '2' && !states[row].fresh()) abort();
  return 0;
}
