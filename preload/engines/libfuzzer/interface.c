/* The parts of the sanitizers' interface that only libFuzzer has a use for. */
#include "base/real.h"
#include "heap/quarantine.h"
#include "report/writer.h"

static bool is_crashing;

/* Whoever is to print the process's last words asks first, and only the first may. So a timeout
 * does not cut into a report that takes long to symbolize. */
PUBLIC_ENTRY(int, __sanitizer_acquire_crash_state, void) {
  return !writer_is_busy() && !__atomic_exchange_n(&is_crashing, true, __ATOMIC_RELAXED);
}

/* For a process that nears its memory limit. */
PUBLIC_ENTRY(void, __sanitizer_purge_allocator, void) { quarantine_empty(); }
