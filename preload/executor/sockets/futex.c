/* Futexes, on which libc builds every lock, among the threads of threads.h. */
#include "executor/sockets/threads.h"

#include <linux/futex.h>

struct futex_wait {
  struct wait wait;
  const uint32_t *word;
  uint32_t value, bits;
};

/* Another process cannot wake this one's threads, but it changes the word before it tries. */
static bool has_changed(struct wait *wait) {
  const struct futex_wait *futex = (const struct futex_wait *)wait;
  return __atomic_load_n(futex->word, __ATOMIC_SEQ_CST) != futex->value;
}

long futex_wake(const void *word, long most, uint32_t bits) {
  long woken = 0;
  FOR_EACH_THREAD(thread) {
    struct futex_wait *futex = (struct futex_wait *)thread->wait;
    if (woken < most && futex && futex->wait.kind == WAIT_FUTEX && !futex->wait.over &&
        futex->word == word && (futex->bits & bits)) {
      futex->wait.over = true;
      woken++;
    }
  }
  return woken;
}

static long await(const struct call *call, uint32_t value, uint32_t bits) {
  int operation = (int)call->argument[1], command = operation & FUTEX_CMD_MASK;
  int64_t time = clock_length((const struct timespec *)call->argument[3]);
  if (time < 0) return -EINVAL;
  bool by_date = command == FUTEX_LOCK_PI || (operation & FUTEX_CLOCK_REALTIME);
  int64_t deadline = command == FUTEX_WAIT
                         ? clock_after(time)
                         : clock_moment(by_date ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
  struct futex_wait futex = {{.kind = WAIT_FUTEX,
                              .is_over = operation & FUTEX_PRIVATE_FLAG ? NULL : has_changed,
                              .deadline = deadline,
                              .restarts = time == NEVER},
                             (const uint32_t *)call->argument[0],
                             value,
                             bits};
  return has_changed(&futex.wait) ? -EAGAIN : threads_wait(&futex.wait);
}

/* For a mutex with priority inheritance, whose word holds its owner's id. */
static long lock(const struct call *call, uint32_t *word, bool may_wait) {
  uint32_t id = current_thread == HOME_THREAD ? SYS(gettid, 0) : current_thread->id;
  while (*word & FUTEX_TID_MASK) {
    if ((*word & FUTEX_TID_MASK) == id) return -EDEADLK;
    if (!may_wait) return -EAGAIN;
    *word |= FUTEX_WAITERS;
    long result = await(call, *word, UINT32_MAX);
    if (result == -ETIMEDOUT || result == -EINVAL) return result;
  }
  *word = id;
  return 0;
}

long futex_call(struct call *call) {
  const long *a = call->argument;
  uint32_t *word = (uint32_t *)a[0];
  switch ((int)a[1] & FUTEX_CMD_MASK) {
  case FUTEX_WAIT: return await(call, a[2], UINT32_MAX);
  case FUTEX_WAIT_BITSET: return await(call, a[2], a[5]);
  case FUTEX_WAKE: return futex_wake(word, (int)a[2], UINT32_MAX);
  case FUTEX_WAKE_BITSET: return futex_wake(word, (int)a[2], a[5]);
  /* Waiters must allow for waking early, so they need not be moved. */
  case FUTEX_REQUEUE:
  case FUTEX_CMP_REQUEUE: return futex_wake(word, INT_MAX, UINT32_MAX);
  case FUTEX_LOCK_PI:
  case FUTEX_LOCK_PI2: return lock(call, word, true);
  case FUTEX_TRYLOCK_PI: return lock(call, word, false);
  case FUTEX_UNLOCK_PI:
    if (!*word) return -EPERM;
    *word = 0;
    futex_wake(word, INT_MAX, UINT32_MAX);
    return 0;
  default: return -ENOSYS;
  }
}
