/* Numbers each thread, records its stack, and leaves that stack free of tokens for the next. */
#include "base/process.h"
#include "base/thread.h"
#include "heap/heap.h"
#include "intercept/intercept.h"
#include "poison/stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

enum { SIGNAL_STACK_BYTES = 64 << 10 };

struct launch {
  void *(*routine)(void *);
  void *argument;
  unsigned number;
};

static pthread_key_t thread_end;
static THREAD_LOCAL bool returned;
static THREAD_LOCAL void *signal_stack;

static void on_thread_end(void *unused) {
  (void)unused;
  if (!returned) stack_scrub_dead_part();
  thread_unregister();
  stack_t current;
  if (!signal_stack || SYS(sigaltstack, NULL, &current) != 0) return;
  if (current.ss_sp == signal_stack && SYS(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL))
    return;
  SYS(munmap, signal_stack, SIGNAL_STACK_BYTES);
}

static void create_key(void) { pthread_key_create(&thread_end, on_thread_end); }

static void forget(struct launch *launch) {
  heap_free(launch, &(struct claim){FAMILY_MALLOC, SIZE_UNKNOWN, 0, 0});
}

static void *start_thread(void *data) {
  struct launch launch = *(struct launch *)data;
  forget(data);
  pthread_attr_t attributes;
  void *low = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
  }
  if (pthread_setspecific(thread_end, &returned) == 0) {
    thread_register(launch.number, (struct range){(uintptr_t)low, (uintptr_t)low + size});
    /* Only the report of a stack overflow needs it; a fuzzer is content with the signal. */
    if (!process.fuzzed && (signal_stack = sys_map(SIGNAL_STACK_BYTES, false)))
      SYS(sigaltstack, (&(stack_t){signal_stack, 0, SIGNAL_STACK_BYTES}), NULL);
  }
  errno = 0;
  void *result = launch.routine(launch.argument);
  returned = true;
  return result;
}

INTERCEPT(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
          void *(*routine)(void *), void *argument) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  check_write(thread, sizeof *thread);
  struct launch *launch =
      heap_allocate(&(struct request){.size = sizeof *launch, .family = FAMILY_MALLOC});
  if (!launch) return EAGAIN;
  pthread_once(&once, create_key);
  *launch = (struct launch){routine, argument, thread_next_number()};
  int error = REAL(pthread_create)(thread, attributes, start_thread, launch);
  if (error) forget(launch);
  return error;
}
