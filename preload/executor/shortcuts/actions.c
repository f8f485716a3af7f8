#include "executor/shortcuts/actions.h"

#include "base/signal_action.h"
#include "executor/shortcuts/arguments.h"
#include "executor/syscalls/run.h"

#define BIT(number) (1U << (number))
static const unsigned from_outside = BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGQUIT) | BIT(SIGUSR1) |
                                     BIT(SIGUSR2) | BIT(SIGPIPE) | BIT(SIGALRM) | BIT(SIGTERM) |
                                     BIT(SIGCHLD) | BIT(SIGXFSZ) | BIT(SIGWINCH);

static struct kernel_action actions[SIGWINCH + 1]; /* as the program sees them */
static unsigned put_off;

void actions_prepare(void) {
  for (unsigned set = from_outside; set; set &= set - 1)
    set_action(__builtin_ctz(set), NULL, &actions[__builtin_ctz(set)]);
}

bool actions_concern(const struct call *call) {
  unsigned number = call->argument[0];
  return number < COUNT_OF(actions) && (from_outside & BIT(number));
}

/* The kernel drops flags that it does not know, and signals that cannot be blocked. */
static bool take_action(struct kernel_action *action, long pointer) {
  const unsigned known = SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK | SA_RESTART |
                         SA_NODEFER | SA_RESETHAND | KERNEL_SA_RESTORER;
  if (!can_read(pointer, sizeof *action)) return false;
  *action = *(const struct kernel_action *)pointer;
  action->mask &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
  return !(action->flags & ~(unsigned long)known);
}

long actions_take_call(const struct call *call) {
  int number = (int)call->argument[0];
  long given = call->argument[1], old = call->argument[2];
  struct kernel_action wanted;
  if (!actions_concern(call) || call->argument[3] != sizeof wanted.mask ||
      (given && !take_action(&wanted, given)) || (old && !can_write(old, sizeof wanted)))
    return CALL_REFUSED;
  if (old) *(struct kernel_action *)old = actions[number];
  if (given) {
    actions[number] = wanted;
    put_off |= BIT(number);
  }
  return 0;
}

void actions_set_really(void) {
  for (; put_off; put_off &= put_off - 1) {
    int number = __builtin_ctz(put_off);
    run_take_call(
        &(struct call){.number = SYS_rt_sigaction,
                       .argument = {number, (long)&actions[number], 0, sizeof(uint64_t)}});
  }
}
