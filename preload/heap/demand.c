#include "heap/demand.h"

#include "base/thread.h"

enum { THREAD_SHARE = 64 << 10 };

bool demand_is_watched;
void (*demand_on_oversize)(size_t size);

static struct demand_watcher watcher;
/* Threads may race over `due`, which only moves the moment of a look. */
static intptr_t demand, due, in_slots, kept;
static THREAD_LOCAL intptr_t unreported;

void demand_watch(const struct demand_watcher *wanted) {
  watcher = *wanted;
  due = (intptr_t)watcher.floor;
  demand_is_watched = true;
}

void demand_note_request(size_t size) {
  if (!demand_is_watched) return;
  intptr_t now = __atomic_add_fetch(&demand, size, __ATOMIC_RELAXED);
  if (LIKELY(now < __atomic_load_n(&due, __ATOMIC_RELAXED))) return;
  __atomic_store_n(&due, now + watcher.step, __ATOMIC_RELAXED);
  watcher.on_growth(size);
}

/* What is given back may be older than the count, or never have been mapped. */
void demand_note_release(size_t size) {
  if (!demand_is_watched) return;
  if (UNLIKELY(size >= watcher.step)) watcher.on_release(size);
  intptr_t now = __atomic_sub_fetch(&demand, size, __ATOMIC_RELAXED);
  if (now < 0) now = __atomic_sub_fetch(&demand, now, __ATOMIC_RELAXED);
  intptr_t next = (intptr_t)greater(now + watcher.step, watcher.floor);
  if (next < __atomic_load_n(&due, __ATOMIC_RELAXED))
    __atomic_store_n(&due, next, __ATOMIC_RELAXED);
}

/* Above 128 bytes, jemalloc has four sizes for each power of two. */
static size_t rounded(size_t size) {
  return size <= 128 ? size : align_up(size, (size_t)1 << (61 - __builtin_clzl(size - 1)));
}

static void report_slots(void) {
  intptr_t change = unreported;
  unreported = 0;
  __atomic_add_fetch(&in_slots, change, __ATOMIC_RELAXED);
  if (change > 0)
    demand_note_request(change);
  else
    demand_note_release(-change);
}

void demand_note_slot(size_t size, bool taken) {
  unreported += taken ? (intptr_t)rounded(size) : -(intptr_t)rounded(size);
  if (UNLIKELY(unreported >= THREAD_SHARE || unreported <= -THREAD_SHARE)) report_slots();
}

void demand_end_thread(void) {
  if (unreported) report_slots();
}

void demand_note_kept(intptr_t change) {
  if (demand_is_watched) __atomic_add_fetch(&kept, change, __ATOMIC_RELAXED);
}

size_t demand_idle_bytes(void) {
  intptr_t idle =
      __atomic_load_n(&kept, __ATOMIC_RELAXED) - __atomic_load_n(&in_slots, __ATOMIC_RELAXED);
  /* jemalloc's records and the quarantine's own lists grow with it. */
  return idle > 0 ? idle + idle / 16 : 0;
}
