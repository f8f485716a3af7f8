#include "executor/syscalls/rule.h"

#include "base/thread.h"

#include <string.h>

struct row {
  const struct rule *rule;
  const char *name;
};

static const struct row table[] = {
#define SYSCALL(name, rule) [SYS_##name] = {&rule_##rule, #name},
#include "executor/syscalls/table.def"
};

static bool is_listed(long number) {
  return (size_t)number < COUNT_OF(table) && table[number].rule;
}

const struct rule *rule_of(long number) {
  return is_listed(number) ? table[number].rule : &rule_irreversible;
}

const char *call_name(long number) { return is_listed(number) ? table[number].name : NULL; }

long call_make(struct call *call) {
  const long *a = call->argument;
  return sys_call(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

long call_make_with(const struct call *call, int index, long value) {
  struct call changed = *call;
  changed.argument[index] = value;
  return call_make(&changed);
}

bool call_read(void *copy, long pointer, size_t size) {
  /* Most arguments lie in the callers' frames, and then there is no need to ask the kernel. */
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  bool in_frames = range_has(this_thread.stack, here) &&
                   range_covers((struct range){here, this_thread.stack.end}, pointer, size);
  if (!in_frames && !(sys_readable(pointer) && sys_readable(pointer + size - 1))) return false;
  memcpy(copy, (const void *)pointer, size);
  return true;
}
