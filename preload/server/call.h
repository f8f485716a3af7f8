/* A system call of the program's that has been trapped. */
#ifndef RETTOKEN_SERVER_CALL_H
#define RETTOKEN_SERVER_CALL_H

#include "base/sys.h"

#include <limits.h>
#include <signal.h>

struct call {
  long number, argument[6];
};

/* What a judge of calls returns in place of a result, for a call that it cannot take. */
#define CALL_REFUSED LONG_MIN

/* How a call depends on the process's surroundings, and changes them. */
enum call_class {
  CALL_UNKNOWN,
  CALL_PURE,       /* changes nothing, and gives every child the same answer */
  CALL_HARMLESS,   /* changes nothing */
  CALL_ON_PATH,    /* asks about the path in argument 0 */
  CALL_ON_PATH_AT, /* asks about the path in arguments 0 and 1 */
  CALL_ON_FD,      /* asks about the descriptor in argument 0 */
  CALL_READS,      /* may move that descriptor's offset */
  CALL_WRITES,     /* writes through it */
};

struct call_row {
  long number;
  const char *name;
  enum call_class class;
};
extern const struct call_row call_table[];
extern const size_t call_table_size;

enum call_class call_class_of(long number);
/* NULL if it is not in the table. */
const char *call_name(long number);

/* Whether an fcntl or ioctl only asks; and whether a futex call only wakes. */
bool call_only_asks(const struct call *call);

/* Whether it sets user or group ids to what they all are already. */
bool call_keeps_identity(const struct call *call);

struct call call_in(const ucontext_t *context);
long call_make(const struct call *call);
static inline void call_answer(ucontext_t *context, long result) {
  context->uc_mcontext.gregs[REG_RAX] = result;
}
/* Has the program make the call again when the handler returns. */
static inline void call_repeat(ucontext_t *context) { context->uc_mcontext.gregs[REG_RIP] -= 2; }

/* The kernel's struct sigaction. */
struct kernel_action {
  void (*handler)(int, siginfo_t *, void *);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};
static inline uint64_t signal_bit(int number) { return (uint64_t)1 << (number - 1); }

static inline long set_action(int number, const struct kernel_action *action,
                              struct kernel_action *old) {
  return SYS(rt_sigaction, number, action, old, sizeof(uint64_t));
}

/* Installs a handler for SIGSYS whose own return is never trapped. */
void call_trap_with(void (*handler)(int, siginfo_t *, void *), unsigned long flags,
                    struct kernel_action *old);

#endif
