#include "engines/afl/futex.h"

#include "base/process.h"
#include "base/sys.h"
#include "common/text.h"
#include "engines/afl/protocol.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/wait.h>
#include <time.h>

enum { IDLE, RUN, DONE, EXITED };
/* AFL++ may take these exit codes for crashes. */
enum { LSAN_EXIT_CODE = 23, MSAN_EXIT_CODE = 86 };

static uint32_t *word;
static size_t offset;
static bool any_exit_code_may_count;

void afl_futex_find(struct range segment) {
  const char *text = process_variable("AFL_CHILD_SYNC_SHM");
  offset = text ? text_to_number(text) : 0;
  if (offset && offset % sizeof *word == 0 &&
      range_covers(segment, segment.start + offset, sizeof *word))
    word = (uint32_t *)(segment.start + offset);
  any_exit_code_may_count = process_variable("AFL_CRASH_EXITCODE");
}

bool afl_futex_is_usable(size_t map_size) {
  return word && offset >= align_up(map_size, PAGE_BYTES);
}

static uint32_t state(void) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
static void wake_fuzzer(void) { SYS(futex, word, FUTEX_WAKE, 1); }

void afl_futex_begin(void) { __atomic_store_n(word, IDLE, __ATOMIC_RELEASE); }

bool afl_futex_end_well(int wait_status) {
  int code = WEXITSTATUS(wait_status);
  uint32_t found = state();
  if (!WIFEXITED(wait_status) || any_exit_code_may_count || code == LSAN_EXIT_CODE ||
      code == MSAN_EXIT_CODE || found == EXITED ||
      !__atomic_compare_exchange_n(word, &found, DONE, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return false;
  wake_fuzzer();
  return true;
}

void afl_futex_end_with_status(void) {
  __atomic_store_n(word, EXITED, __ATOMIC_RELEASE);
  wake_fuzzer();
}

/* The word does not change when the fuzzer dies, so the wait looks at the pipe now and then. */
bool afl_futex_await_request(void) {
  static const struct timespec patience = {.tv_sec = 1};
  while (state() == DONE)
    if (SYS(futex, word, FUTEX_WAIT, DONE, &patience) == -ETIMEDOUT &&
        SYS(poll, &(struct pollfd){.fd = STATUS_FD}, 1, 0) > 0)
      return false;
  return state() == RUN;
}
