/* syscall(). The buffers of the calls in syscall.def get the checks that libc's wrappers get. */
#include "arch/x86_64/trampoline.h"
#include "intercept/libc/sockets.h"

#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>

DECLARE_REAL(long, syscall, long number, ...);

/* What a call does with a buffer. syscall.def explains the first ones. */
enum use {
  USE_NONE,
  USE_PATH,
  USE_IN,
  USE_OUT,
  USE_FILLS,
  USE_SENDS,
  USE_SCATTERS,
  USE_GATHERS,
  USE_ADDRESS,
  USE_WRITE,    /* like SENDS, but unwinders write one byte to learn whether it is mapped */
  USE_RECEIVED, /* like FILLS, unless the flags say to drop the data */
  USE_RECORDS,  /* like FILLS, but a smaller size would change the answer and not just cut it */
  USE_CPU_SET,  /* the same, and the size comes before the pointer */
  USE_MESSAGE_SENT,
  USE_MESSAGE_RECEIVED,
  USE_FUTEX,
};

enum { MOST_BUFFERS = 3, ARGUMENTS = 6, NO_COUNT = ARGUMENTS };

struct buffer {
  uint8_t use, pointer, count; /* the latter two are positions of arguments */
  uint16_t unit;
};

#define BUFFER(...)                                                                                \
  { __VA_ARGS__ }
#define PATH(p) BUFFER(USE_PATH, p, NO_COUNT, 1)
#define IN(p, type) BUFFER(USE_IN, p, NO_COUNT, sizeof(type))
#define OUT(p, type) BUFFER(USE_OUT, p, NO_COUNT, sizeof(type))
#define INS(p, count, type) BUFFER(USE_IN, p, count, sizeof(type))
#define OUTS(p, count, type) BUFFER(USE_OUT, p, count, sizeof(type))
#define FILLS(p, size) BUFFER(USE_FILLS, p, size, 1)
#define SENDS(p, size) BUFFER(USE_SENDS, p, size, 1)
#define SCATTERS(p, count) BUFFER(USE_SCATTERS, p, count, 1)
#define GATHERS(p, count) BUFFER(USE_GATHERS, p, count, 1)
#define ADDRESS(p, size) BUFFER(USE_ADDRESS, p, size, 1)
#define SPECIAL(use, p) BUFFER(use, p, (use) == USE_CPU_SET ? (p)-1 : (p) + 1, 1)
#define CALL(name, ...) [SYS_##name] = {__VA_ARGS__},
static const struct buffer table[][MOST_BUFFERS] = {
#include "intercept/libc/syscall.def"
};

/* What is kept from before a call until after it. No call has two buffers that need the same. */
struct pending {
  struct spill spill;
  struct scatter scatter;
  struct address address;
  void *stage; /* takes the place of a buffer that lacks room */
  size_t room;
};

/* Waking needs only the word's address, and may rightly come after the word has been freed. */
static bool futex_reads_word(int operation) {
  operation &= FUTEX_CMD_MASK;
  return operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI ||
         operation == FUTEX_TRYLOCK_PI || operation == FUTEX_UNLOCK_PI;
}

static void *open_stage(size_t size) {
  long stage = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1L, 0);
  return stage < 0 ? NULL : (void *)stage;
}

/* Callers pass an int for many counts, which leaves the upper half of the register undefined. */
static size_t count_of(const struct buffer *buffer, const long *arguments) {
  return buffer->count == NO_COUNT ? 1 : (uint32_t)arguments[buffer->count];
}

/* It may change the arguments, so that the call cannot write far past a buffer. */
static void check_before(const struct buffer *buffer, long *arguments, struct pending *pending) {
  void *start = (void *)arguments[buffer->pointer];
  size_t count = count_of(buffer, arguments);
  void *size_pointer = buffer->count < ARGUMENTS ? (void *)arguments[buffer->count] : NULL;
  switch (buffer->use) {
  case USE_IN:
  case USE_OUT: check_optional(start, count * buffer->unit, buffer->use == USE_OUT); break;
  case USE_RECEIVED:
  case USE_FILLS:
    if (buffer->use == USE_RECEIVED && discards((int)arguments[0], (int)arguments[3])) break;
    size_t fitted = spill_open(&pending->spill, start, count);
    if (fitted != count) arguments[buffer->count] = (long)fitted;
    break;
  case USE_RECORDS:
  case USE_CPU_SET:
    pending->room = room_for(start, count, 1);
    if (pending->room < count && (pending->stage = open_stage(count)))
      arguments[buffer->pointer] = (long)pending->stage;
    break;
  case USE_SCATTERS: pending->scatter = (struct scatter){.list = start, .count = count}; break;
  case USE_ADDRESS: pending->address = address_open(start, size_pointer); break;
  case USE_FUTEX:
    if (futex_reads_word((int)arguments[1])) check_in((uint32_t *)start);
    break;
  default: break;
  }
}

/* `arguments` are the program's own. */
static void check_after(const struct buffer *buffer, const long *arguments,
                        const struct pending *pending, long result) {
  char *start = (char *)arguments[buffer->pointer];
  size_t count = count_of(buffer, arguments);
  switch (buffer->use) {
  case USE_PATH:
    /* A call that fails for another reason may not have looked at the path. */
    if (start && (result != -1 || errno == ENOENT || errno == ENAMETOOLONG)) check_string(start);
    break;
  case USE_WRITE:
  case USE_SENDS:
    if (result > 0 && (buffer->use == USE_SENDS || count > 1))
      check_read(start, smaller(result, count));
    break;
  case USE_RECEIVED:
  case USE_FILLS: spill_close(&pending->spill, result); break;
  case USE_RECORDS:
  case USE_CPU_SET:
    if (!pending->stage) break;
    if (result > (long)pending->room) overflowed(start, result);
    if (result > 0) memcpy(start, pending->stage, result);
    SYS(munmap, pending->stage, count);
    break;
  case USE_SCATTERS: scatter_close(&pending->scatter, result); break;
  case USE_GATHERS: check_gathered((const void *)start, count, result); break;
  case USE_ADDRESS: address_close(&pending->address, result); break;
  case USE_MESSAGE_SENT: check_message_sent((const void *)start, result); break;
  default: break;
  }
}

static ssize_t raw_recvmsg(int fd, struct msghdr *message, int flags) {
  return REAL(syscall)(SYS_recvmsg, (long)fd, message, (long)flags);
}

static long checked_syscall(long number, long a, long b, long c, long d, long e, long f) {
  const struct buffer *buffers = table[(int)number];
  if (buffers->use == USE_MESSAGE_RECEIVED)
    return receive_message(raw_recvmsg, (int)a, (void *)b, (int)c);
  const long given[ARGUMENTS] = {a, b, c, d, e, f};
  long passed[ARGUMENTS] = {a, b, c, d, e, f};
  struct pending pending = {0};
  for (size_t i = 0; i < MOST_BUFFERS; i++) check_before(&buffers[i], passed, &pending);
  if (scatter_find_spill(&pending.scatter)) {
    scatter_copy(&pending.scatter, alloca(pending.scatter.count * sizeof(struct iovec)));
    passed[buffers->pointer] = (long)pending.scatter.list;
    passed[buffers->count] = (long)pending.scatter.count;
  }
  long result =
      REAL(syscall)(number, passed[0], passed[1], passed[2], passed[3], passed[4], passed[5]);
  for (size_t i = 0; i < MOST_BUFFERS; i++) check_after(&buffers[i], given, &pending, result);
  return result;
}

__attribute__((used)) static void *prepare_syscall(unsigned number) {
  bool listed = number < COUNT_OF(table) && table[number]->use != USE_NONE;
  return listed ? (void *)checked_syscall : (void *)REAL(syscall);
}

/* Other calls get no frame of ours, since clone, vfork and rt_sigreturn depend on the stack. */
TRAMPOLINE(syscall, prepare_syscall);
