// Loses a block, or keeps one in the way that the argument names.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <dlfcn.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <sanitizer/lsan_interface.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef PLAIN
#pragma weak __lsan_disable
#pragma weak __lsan_enable
#pragma weak __lsan_ignore_object
#pragma weak __lsan_register_root_region
#pragma weak __lsan_unregister_root_region
#pragma weak __lsan_do_leak_check
#pragma weak __lsan_do_recoverable_leak_check
#endif

#define APART static __attribute__((noipa))

static void *volatile global;
static __thread void *volatile local;
static sem_t ready;
static int turned_off;
static volatile pid_t waiter;
static volatile bool must_wait;

int __lsan_is_turned_off(void) { return turned_off; }
const char *__lsan_default_suppressions(void) { return "leak:^known_to_the_program$\n"; }

APART void *obtain(size_t size) {
  void *block = malloc(size); // obtain
  CHECK(block);
  return block;
}

// Dead frames and scratch registers may still hold a pointer, which would hide what is tested.
APART __attribute__((no_sanitize_address, zero_call_used_regs("all"))) void wipe(void) {
  volatile uint64_t area[2048];
  for (size_t i = 0; i < 2048; i++) area[i] = 0;
  (void)area;
}

APART void keep_in(void *place, size_t size) {
  void *block = obtain(size);
  memcpy(place, &block, sizeof block);
}

APART void lose(size_t size) {
  global = obtain(size); // lose
  global = NULL;
}

APART void lose_list(void) {
  void **head = obtain(24);
  keep_in(head, 100);
}

APART void known_to_the_program(void) {
  lose(5);
  wipe();
}

static void *lose_in_thread(void *unused) {
  lose(10);
  return unused;
}

// A stopped thread must go on waiting afterwards.
APART void wait_forever(void) {
  wipe();
  waiter = gettid();
  sem_post(&ready);
  for (;;) CHECK(poll(NULL, 0, -1) < 0 && !must_wait);
}

static bool waiter_waits(void) {
  char path[64];
  long call = -1;
  snprintf(path, sizeof path, "/proc/self/task/%d/syscall", waiter);
  FILE *file = fopen(path, "r");
  bool waits = fscanf(file, "%ld", &call) == 1 && call == SYS_poll;
  fclose(file);
  return waits;
}

static void *hold_on_stack(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  void *held[1];
  keep_in(held, 31);
  keep_in((void *)&local, 32);
  wait_forever();
  return unused;
}

static void *hold_in_register(void *unused) {
  uintptr_t hidden = ~(uintptr_t)obtain(33);
  __asm__ volatile("" : "+r"(hidden));
  wipe();
  __asm__ volatile("not %0; movl $1, (%1); 1: pause; jmp 1b" : "+r"(hidden) : "r"(&global));
  return unused;
}

static void *churn(void *unused) {
  sem_post(&ready);
  for (size_t size = 0;; size = (size + 977) % 3000) free(realloc(obtain(size), size + 1));
  return unused;
}

static void *refuse_to_stop(void *unused) {
  uint64_t all = UINT64_MAX;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  wait_forever();
  return unused;
}

static void *give_result(void *unused) {
  (void)unused;
  global = (void *)(intptr_t)gettid();
  return obtain(34);
}

static pthread_t start(void *(*routine)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
  return thread;
}

static void start_and_await(void *(*routine)(void *)) {
  start(routine);
  while (sem_wait(&ready) != 0) continue;
}

static void leave(void) { exit(0); }
static void leave_on_signal(int number) { exit(number - SIGUSR1); }

APART void hold_and_call(void (*function)(void)) {
  void *held[1];
  keep_in(held, 35);
  wipe();
  function();
  free(held[0]);
}

static ucontext_t coroutine;
static void enter_coroutine(void) { setcontext(&coroutine); }
static void raise_signal(void) { raise(SIGUSR1); }

static void *freed_by_destructor;
__attribute__((destructor)) static void destructor(void) {
  if (freed_by_destructor) free((void *)~(uintptr_t)freed_by_destructor);
}

APART void keep_in_memory(char **argv) {
  static char packed[16];
  static void *inside, *after, *tagged, *empty;
  keep_in(packed + 3, 40);
  keep_in(&inside, 41), inside = (char *)inside + 20;
  keep_in(&after, 42), after = (char *)after + 42;
  keep_in(&tagged, 43), tagged = (void *)((uintptr_t)tagged | 0xfffcUL << 48);
  keep_in(&empty, 0);
  keep_in((void *)&local, 44);
  keep_in(&argv[0], 45);
  keep_in(sbrk(64), 46);
  for (int flags = MAP_SHARED; flags <= MAP_PRIVATE; flags++)
    keep_in(mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0), 47);
  global = valloc(4096);
  keep_in(global, 48);
  CHECK(mprotect(global, 4096, PROT_NONE) == 0);
  for (int i = 0; i < 40; i++) {
    pthread_key_t key;
    CHECK(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, obtain(49)) == 0);
  }
  freed_by_destructor = (void *)~(uintptr_t)obtain(50);
}

APART void use_libc(void) {
  setlocale(LC_ALL, "C.UTF-8");
  setenv("PATH", "/", 1);
  setenv("NEW", "1", 1);
  CHECK(getpwuid(0) && localtime(&(time_t){0}) && fopen("/dev/null", "r"));
  CHECK(dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL) && !dlopen("/nowhere", RTLD_NOW));
  void **(*exceptions)(void) = (void **(*)(void))dlsym(RTLD_DEFAULT, "__cxa_get_globals");
  keep_in(exceptions(), 51); // in dynamic TLS
  pthread_join(start(give_result), (void **)&global);
}

// More than the nursery holds, with freed blocks of every kind in between.
APART void fill_heap(void) {
  for (size_t i = 0; i < 20000; i++) {
    void **block = obtain(i % 1000 ? 8 + i % 700 : 100000);
    free(obtain(i % 1500 ? i % 900 : 4 << 20));
    *block = global;
    global = block;
  }
  void *kept = global;
  lose(7), lose(70000);
  // These fill the large nursery, and a small window. The lost blocks are small, as any stray word
  // that happens to point into one would hide it.
  static void *volatile fillers[480];
  for (int i = 0; i < 480; i++) fillers[i] = obtain(i < 479 ? 128 << 10 : 80 << 20);
  lose(140000);
  global = kept;
}

APART void exempt(void) {
  __lsan_disable(), __lsan_disable(), __lsan_enable();
  lose_list();
  __lsan_enable();
  for (int i = 0; i < 3; i++) {
    char *block = obtain(60);
    keep_in(block, i < 2 ? 61 : 1);
    if (i < 2) __lsan_ignore_object(block + 30 * i);
  }
  __lsan_ignore_object(NULL), __lsan_ignore_object(&turned_off);
  known_to_the_program();
}

APART void use_region(void) {
  void *region = (void *)syscall(SYS_mmap, NULL, 4096L, 3L, MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
  keep_in(region, 62);
  wipe();
  __lsan_register_root_region(region, 64);
  printf("%d", __lsan_do_recoverable_leak_check());
  __lsan_unregister_root_region(region, 64);
  printf("%d", __lsan_do_recoverable_leak_check());
  free(*(void **)region);
  printf("%d", __lsan_do_recoverable_leak_check());
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  char stack[1 << 17];
  sem_init(&ready, 0, 0);
#define WHEN(wanted) if (strcmp(name, wanted) == 0)
  WHEN("lost") {
    for (volatile int i = 0; i < 3; i++) lose(7);
    lose_list();
    printf("buffered");
  }
  WHEN("memory") keep_in_memory(argv);
  WHEN("libc") use_libc();
  WHEN("heap") fill_heap();
  WHEN("exempt") exempt();
  WHEN("region") use_region();
  WHEN("exit") hold_and_call(leave);
  WHEN("coroutine") {
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){stack, 0, sizeof stack};
    makecontext(&coroutine, leave, 0);
    hold_and_call(enter_coroutine);
  }
  WHEN("handler") {
    sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave_on_signal, .sa_flags = SA_ONSTACK},
              NULL);
    hold_and_call(raise_signal);
  }
  WHEN("threads") {
    start_and_await(hold_on_stack);
    start_and_await(churn);
    start(hold_in_register);
    while (!global || !waiter_waits()) sched_yield();
    must_wait = true;
    for (int i = 0; i < 3; i++) CHECK(!__lsan_do_recoverable_leak_check());
    must_wait = false;
    CHECK(setgid(getgid()) == 0);
  }
  WHEN("unjoined") {
    start(give_result);
    while (!global || tgkill(getpid(), (pid_t)(intptr_t)global, 0) == 0) sched_yield();
  }
  WHEN("lost-in-threads") {
    start_and_await(hold_on_stack);
    for (int i = 0; i < 2; i++) pthread_join(start(lose_in_thread), NULL);
  }
  WHEN("unstoppable") start_and_await(refuse_to_stop), lose(7);
  WHEN("fork") {
    start_and_await(hold_on_stack);
    int status = 0;
    if (fork()) CHECK(wait(&status) > 0 && status == 0);
  }
  WHEN("turned-off") lose(7), turned_off = 1;
  WHEN("now") lose(7), wipe(), __lsan_do_leak_check(), puts("went on");
  WHEN("early") __lsan_do_leak_check(), lose(7);
  return 0;
}
