/* Numbers each thread, records its stack, and leaves that stack free of tokens for the next. */
#include "base/process.h"
#include "base/thread.h"
#include "common/options.h"
#include "heap/heap.h"
#include "intercept/intercept.h"
#include "intercept/signal_stack.h"
#include "leaks/leaks.h"
#include "poison/fake_frames.h"
#include "poison/stack.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

enum { SMALL_STACK = 1 << 20, STACK_ALLOWANCE = 128 << 10 };

struct launch {
  void *(*routine)(void *);
  thrd_start_t c11_routine; /* if there is no other */
  void *argument;
  unsigned number;
};

static pthread_key_t thread_end;
static THREAD_LOCAL bool returned;

static void on_thread_end(void *unused) {
  (void)unused;
  if (!returned) stack_scrub_dead_part();
  poison_end_thread();
  fake_frames_end_thread();
  if (options.detect_leaks) leaks_note_thread_end();
  thread_unregister();
  signal_stack_end_thread();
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
  if (poison_map) {
    poison_map->cover((uintptr_t)low, (uintptr_t)low + size);
    poison_map->clear((uintptr_t)low, (uintptr_t)__builtin_frame_address(0));
  }
  if (pthread_setspecific(thread_end, &returned) == 0) {
    thread_register(launch.number, (struct range){(uintptr_t)low, (uintptr_t)low + size});
    /* Only the report of a stack overflow needs it; a fuzzer is content with the signal. */
    if (!process.fuzzed) signal_stack_begin_thread();
  }
  errno = 0;
  void *result = launch.routine ? launch.routine(launch.argument)
                                : (void *)(intptr_t)launch.c11_routine(launch.argument);
  returned = true;
  return result;
}

/* Redzones make frames larger, so a stack that was sized to fit needs more. */
static const pthread_attr_t *with_room(const pthread_attr_t *given, pthread_attr_t *copy) {
  void *low;
  size_t size;
  if (!given || pthread_attr_getstack(given, &low, &size) != 0) return given;
  bool programs_own = (uintptr_t)low + size != 0;
  if (programs_own || !size || size >= SMALL_STACK) return given;
  *copy = *given;
  pthread_attr_setstacksize(copy, 2 * size + STACK_ALLOWANCE);
  return copy;
}

static struct launch *prepare(struct launch wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  signal_stack_expect_threads();
  struct launch *launch =
      heap_allocate(&(struct request){.size = sizeof *launch, .family = FAMILY_MALLOC});
  wanted.number = thread_next_number();
  if (launch) *launch = wanted;
  return launch;
}

INTERCEPT(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
          void *(*routine)(void *), void *argument) {
  check_write(thread, sizeof *thread);
  struct launch *launch = prepare((struct launch){.routine = routine, .argument = argument});
  if (!launch) return EAGAIN;
  pthread_attr_t copy;
  int error = REAL(pthread_create)(thread, with_room(attributes, &copy), start_thread, launch);
  if (error) forget(launch);
  return error;
}

/* glibc's thrd_create starts its thread without calling the exported pthread_create. */
REPLACE(int, thrd_create, thrd_t *thread, thrd_start_t routine, void *argument) {
  check_write(thread, sizeof *thread);
  struct launch *launch = prepare((struct launch){.c11_routine = routine, .argument = argument});
  if (!launch) return thrd_nomem;
  int error = REAL(pthread_create)(thread, NULL, start_thread, launch);
  if (error) forget(launch);
  return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}
