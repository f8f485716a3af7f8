#include "server/call.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/ioctl.h>

#define KERNEL_SA_RESTORER 0x04000000

const struct call_row call_table[] = {
#define CALL(name, class) {SYS_##name, #name, CALL_##class},
#include "server/calls.def"
};
const size_t call_table_size = COUNT_OF(call_table);

static const struct call_row *row_of(long number) {
  for (const struct call_row *row = call_table; row < call_table + call_table_size; row++)
    if (row->number == number) return row;
  return NULL;
}

enum call_class call_class_of(long number) {
  const struct call_row *row = row_of(number);
  return row ? row->class : CALL_UNKNOWN;
}

const char *call_name(long number) {
  const struct call_row *row = row_of(number);
  return row ? row->name : NULL;
}

bool call_only_asks(const struct call *call) {
  unsigned command = call->argument[1];
  switch (call->number) {
  case SYS_fcntl: return command == F_GETFD || command == F_GETFL;
  case SYS_ioctl: return command == TCGETS || command == TIOCGWINSZ || command == FIONREAD;
  case SYS_futex: return command == FUTEX_WAKE_PRIVATE;
  default: return false;
  }
}

/* Programs give up privileges that they never had. */
bool call_keeps_identity(const struct call *call) {
  long number = call->number;
  bool of_user = number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid;
  if (!of_user && number != SYS_setgid && number != SYS_setregid && number != SYS_setresgid)
    return false;
  int count = number == SYS_setuid || number == SYS_setgid       ? 1
              : number == SYS_setreuid || number == SYS_setregid ? 2
                                                                 : 3;
  int real = 0, effective = 0, saved = 0;
  sys_call(of_user ? SYS_getresuid : SYS_getresgid, (long)&real, (long)&effective, (long)&saved, 0,
           0, 0);
  for (int i = 0; i < count; i++)
    if ((int)call->argument[i] != real && (int)call->argument[i] != -1) return false;
  return real == effective && real == saved;
}

struct call call_in(const ucontext_t *context) {
  const greg_t *r = context->uc_mcontext.gregs;
  return (struct call){r[REG_RAX],
                       {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]}};
}

long call_make(const struct call *call) {
  const long *a = call->argument;
  return sys_call(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

void call_trap_with(void (*handler)(int, siginfo_t *, void *), unsigned long flags,
                    struct kernel_action *old) {
  set_action(SIGSYS,
             &(struct kernel_action){handler, flags | SA_SIGINFO | KERNEL_SA_RESTORER,
                                     sys_signal_return, 0},
             old);
}
