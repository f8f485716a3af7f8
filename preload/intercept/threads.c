/* Numbers each thread, records its stack, and leaves that stack free of tokens for the next. */
#include "base/process.h"
#include "base/thread.h"
#include "base/watchdog.h"
#include "common/options.h"
#include "heap/demand.h"
#include "heap/heap.h"
#include "heap/stack_depot.h"
#include "intercept/intercept.h"
#include "intercept/signal_stack.h"
#include "leaks/leaks.h"
#include "limits/memory.h"
#include "poison/fake_frames.h"
#include "poison/stack.h"
#include "poison/thread_locals.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

enum { SMALL_STACK = 1 << 20, STACK_ALLOWANCE = 128 << 10 };

struct launch {
  void *(*routine)(void *);
  thrd_start_t c11_routine; /* if there is no other */
  void *argument;
  unsigned number;
  struct range stack; /* under a filter: the one asked for; it starts at 0 if libc is to map it */
};

static pthread_key_t thread_end;
static THREAD_LOCAL bool returned;

static void on_thread_end(void *unused) {
  (void)unused;
  if (!returned) stack_scrub_dead_part();
  poison_end_thread();
  fake_frames_end_thread();
  if (options.detect_leaks) leaks_note_thread_end();
  thread_locals_end_thread();
  demand_end_thread();
  memory_limit_end_thread();
  thread_unregister();
  if (!traits.may_have_filter) signal_stack_end_thread();
}

static void create_key(void) { pthread_key_create(&thread_end, on_thread_end); }

static void forget(struct launch *launch) {
  heap_free(launch, &(struct claim){FAMILY_MALLOC, SIZE_UNKNOWN, 0, 0});
}

static struct range stack_in(const pthread_attr_t *attributes) {
  void *low = NULL;
  size_t size = 0;
  pthread_attr_getstack(attributes, &low, &size);
  return (struct range){(uintptr_t)low, (uintptr_t)low + size};
}

/* pthread_getattr_np makes a system call that the program's filter may refuse. Then the stack is
 * worked out from its size: libc keeps a thread's descriptor in the top page. */
static struct range own_stack(struct range asked) {
  if (asked.start) return asked;
  uintptr_t top = align_up(pthread_self(), PAGE_BYTES);
  if (asked.end) return (struct range){top - align_down(asked.end, PAGE_BYTES), top};
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return asked;
  struct range stack = stack_in(&attributes);
  pthread_attr_destroy(&attributes);
  return stack;
}

static struct range stack_asked_for(const pthread_attr_t *attributes) {
  struct range stack = attributes ? stack_in(attributes) : (struct range){0, 0};
  if (stack.start && stack.start < stack.end) return stack;
  pthread_attr_t defaults;
  size_t size = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(attributes ?: &defaults, &size);
  pthread_attr_destroy(&defaults);
  return (struct range){0, size};
}

static void *start_thread(void *data) {
  struct launch launch = *(struct launch *)data;
  forget(data);
  struct range stack = own_stack(launch.stack);
  if (poison_map) {
    poison_map->cover(stack.start, stack.end);
    poison_map->clear(stack.start, (uintptr_t)__builtin_frame_address(0));
  }
  if (pthread_setspecific(thread_end, &returned) == 0) {
    thread_register(launch.number, stack);
    thread_locals_begin_thread();
    memory_limit_begin_thread();
    /* Only the report of a stack overflow needs it; a fuzzer is content with the signal. */
    if (!process.fuzzed && !traits.may_have_filter) signal_stack_begin_thread();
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

static struct launch *prepare(struct launch wanted, const pthread_attr_t *attributes,
                              uint32_t stack_id) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  if (traits.may_have_filter)
    wanted.stack = stack_asked_for(attributes);
  else
    signal_stack_expect_threads();
  struct launch *launch =
      heap_allocate(&(struct request){.size = sizeof *launch, .family = FAMILY_MALLOC});
  wanted.number = thread_next_number();
  thread_note_creation(wanted.number, stack_id);
  if (launch) *launch = wanted;
  return launch;
}

INTERCEPT(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
          void *(*routine)(void *), void *argument) {
  check_write(thread, sizeof *thread);
  pthread_attr_t copy;
  attributes = with_room(attributes, &copy);
  struct launch *launch = prepare((struct launch){.routine = routine, .argument = argument},
                                  attributes, STACK_ID_OF_CALLER());
  if (!launch) return EAGAIN;
  int error = REAL(pthread_create)(thread, attributes, start_thread, launch);
  if (error) forget(launch);
  return error;
}

INTERCEPT(int, pthread_cancel, pthread_t thread) {
  int error = REAL(pthread_cancel)(thread);
  watchdog_reclaim_signal();
  return error;
}

/* glibc's thrd_create starts its thread without calling the exported pthread_create. */
REPLACE(int, thrd_create, thrd_t *thread, thrd_start_t routine, void *argument) {
  check_write(thread, sizeof *thread);
  struct launch *launch = prepare((struct launch){.c11_routine = routine, .argument = argument},
                                  NULL, STACK_ID_OF_CALLER());
  if (!launch) return thrd_nomem;
  int error = REAL(pthread_create)(thread, NULL, start_thread, launch);
  if (error) forget(launch);
  return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}
