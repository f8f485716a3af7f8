/* To measure memory takes system calls, so that starts only once the program has asked for half of
 * the limit. From then on it is measured as requests add up. Memory is often touched long after the
 * request, so a timer on the thread's processor time measures it too. Such a timer interrupts no
 * wait. */
#include "limits/memory.h"

#include "arch/x86_64/context.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "base/watchdog.h"
#include "campaign/kept.h"
#include "common/options.h"
#include "executor/memory/pages.h"
#include "heap/demand.h"
#include "limits/tasks.h"
#include "report/output.h"
#include "report/symbols.h"
#include "report/writer.h"
#include "server/shared.h"
#include "server/verdict.h"

enum { PERIOD_MS = 8, STEPS = 64, LARGE_SHARE = 8 };

/* The request that is blamed: the last that was measured, unless a large one is still held. */
static struct blame {
  size_t size;
  unsigned thread;
  struct stack stack;
} blame;
static struct lock lock;

static bool is_watching; /* in this run */
static THREAD_LOCAL int timer_plus_one;

static size_t limit(void) { return (size_t)options.hard_rss_limit_mb << 20; }

static void print_excess(const void *resident) {
  output("out-of-memory: the run holds %zu MB, more than hard_rss_limit_mb=%u\n",
         *(const size_t *)resident >> 20, options.hard_rss_limit_mb);
  output("Thread T%u asked for memory here:\n", blame.thread);
  writer_print_stack();
}

/* Does not count what the runtime keeps for its own ends: freed blocks, and what earlier runs have
 * left in a runner. The caller holds the lock. */
static void measure(void) {
  size_t resident = tasks_resident_bytes();
  if (resident <= limit() || writer_is_busy()) return;
  size_t idle = demand_idle_bytes() + (this_run.by_reset ? pages_left_over() * PAGE_BYTES : 0);
  resident -= lesser(resident, idle);
  if (resident > limit()) writer_report_at("out-of-memory", print_excess, &resident, &blame.stack);
}

/* Another thread that holds the lock is about to measure. */
static void measure_if_free(void) {
  if (!lock_try(&lock)) return;
  measure();
  lock_release(&lock);
}

/* A report needs the heap, which the runtime may be in the middle of changing. */
static void on_timer(ucontext_t *context) {
  if (!symbols_in_runtime(context_pc(context))) measure_if_free();
}

void memory_limit_begin_thread(void) {
  if (!is_watching || timer_plus_one || traits.may_have_filter) return;
  timer_plus_one = watchdog_create(TIMER_FOR_MEMORY, CLOCK_THREAD_CPUTIME_ID, SYS(gettid, 0)) + 1;
  if (timer_plus_one) watchdog_set(timer_plus_one - 1, PERIOD_MS, PERIOD_MS);
}

void memory_limit_end_thread(void) {
  if (timer_plus_one) SYS(timer_delete, timer_plus_one - 1);
}

void memory_limit_after_fork(void) {
  if (!is_watching) return;
  lock = (struct lock){LOCK_FREE};
  timer_plus_one = 0;
  memory_limit_begin_thread();
}

static void on_growth(size_t size) {
  if (writer_is_busy() || traits.may_have_filter || !lock_try(&lock)) return;
  if (size >= blame.size || blame.size < limit() / LARGE_SHARE) {
    blame.size = size;
    blame.thread = this_thread.number;
    stack_capture(&blame.stack);
  }
  measure();
  lock_release(&lock);
  /* A timer of the start-up would stay with the fork server. */
  if (!is_watching) is_watching = !shared || verdict_is_part_of_run();
  memory_limit_begin_thread();
}

static void on_release(size_t size) {
  if (is_watching && !traits.may_have_filter) measure_if_free();
  if (size >= blame.size) blame.size = 0;
}

void memory_limit_refuse_exit(void) {
  if (is_watching && !traits.may_have_filter) measure_if_free();
}

static void print_oversize(const void *size) {
  output("out-of-memory: a request for %zu bytes reaches malloc_limit_mb=%u\n",
         *(const size_t *)size, options.malloc_limit_mb);
  writer_print_stack();
}

/* The frames that tell one report from another. */
struct place {
  uintptr_t pcs[KEPT_KEY_FRAMES];
  size_t depth;
};

static bool add_to_place(const struct unwound_frame *frame, void *data) {
  struct place *place = data;
  uintptr_t pc = frame->pc - !frame->interrupted;
  if (kept_counts_frame(pc)) place->pcs[place->depth++] = pc;
  return place->depth < KEPT_KEY_FRAMES;
}

/* To report a request again would tell nothing new, and hide the errors that follow it. */
static bool request_is_known(void) {
  if (!options.malloc_limit_once || !kept_is_wanted() || traits.may_have_filter) return false;
  struct place place = {0};
  unwind_slowly(add_to_place, &place);
  return kept_has_input("out-of-memory", place.pcs, place.depth);
}

static void on_oversize(size_t size) {
  if (!writer_is_busy() && !request_is_known())
    writer_report_at("out-of-memory", print_oversize, &size, NULL);
}

void memory_limit_init(void) {
  if (options.malloc_limit_mb) demand_on_oversize = on_oversize;
  if (!options.hard_rss_limit_mb) return;
  if (!tasks_resident_bytes())
    message_warn("hard_rss_limit_mb does nothing, since /proc cannot be read; mount it");
  watchdog_set_handler(TIMER_FOR_MEMORY, on_timer);
  demand_watch(&(struct demand_watcher){limit() / 2, limit() / STEPS, on_growth, on_release});
}
