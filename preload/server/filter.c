#include "server/filter.h"

#include "server/call.h"
#include "server/descriptors.h"
#include "server/protocol.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>

/* A rule is a test of the call's number and then a body, which ends the filter either way. */
struct program {
  struct sock_filter code[512];
  unsigned short length, rule;
};

static void emit(struct program *p, unsigned code, uint32_t value, unsigned yes, unsigned no) {
  p->code[p->length++] = (struct sock_filter){code, yes, no, value};
}

static void load(struct program *p, size_t offset) {
  emit(p, BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
}
static void load_argument(struct program *p, int index, bool high) {
  load(p, offsetof(struct seccomp_data, args) + 8UL * index + (high ? 4 : 0));
}
static void allow(struct program *p) { emit(p, BPF_RET, SECCOMP_RET_ALLOW, 0, 0); }

static void allow_if(struct program *p, unsigned test, uint32_t value, bool outcome) {
  emit(p, BPF_JMP | test, value, !outcome, outcome);
  allow(p);
}

static void trap_unless_ours(struct program *p) {
  uintptr_t ours = (uintptr_t)sys_call_done;
  load(p, offsetof(struct seccomp_data, instruction_pointer));
  emit(p, BPF_JMP | BPF_JEQ, (uint32_t)ours, 0, 3);
  load(p, offsetof(struct seccomp_data, instruction_pointer) + 4);
  allow_if(p, BPF_JEQ, ours >> 32, true);
  emit(p, BPF_RET, SECCOMP_RET_TRAP, 0, 0);
}

static void begin_rule(struct program *p, long number) {
  p->rule = p->length;
  emit(p, BPF_JMP | BPF_JEQ, number, 0, 0);
}

static void end_rule(struct program *p) {
  trap_unless_ours(p);
  p->code[p->rule].jf = p->length - p->rule - 1;
}

/* Allows the call if its first argument is a new descriptor, or an old one of the given kinds. */
static void allow_descriptors(struct program *p, unsigned kinds) {
  size_t count;
  const struct descriptor *old = descriptors_old(&count);
  uint32_t barred = 0, first_high = CONTROL_FD;
  for (size_t i = 0; i < count; i++) {
    if (kinds >> old[i].kind & 1) continue;
    if (old[i].fd < 32)
      barred |= 1U << old[i].fd;
    else
      first_high = lesser(first_high, old[i].fd);
  }
  load_argument(p, 0, false);
  emit(p, BPF_JMP | BPF_JGE, first_high, 6, 0);
  emit(p, BPF_JMP | BPF_JGE, 32, 4, 0);
  emit(p, BPF_MISC | BPF_TAX, 0, 0, 0);
  emit(p, BPF_LD | BPF_IMM, 1, 0, 0);
  emit(p, BPF_ALU | BPF_LSH | BPF_X, 0, 0, 0);
  allow_if(p, BPF_JSET, barred, false);
}

static void rule_for_descriptors(struct program *p, long number, unsigned kinds) {
  begin_rule(p, number);
  allow_descriptors(p, kinds);
  end_rule(p);
}

static void rule_for_values(struct program *p, long number, int index, const uint32_t *values,
                            size_t count) {
  begin_rule(p, number);
  load_argument(p, index, false);
  for (size_t i = 0; i < count; i++) allow_if(p, BPF_JEQ, values[i], true);
  end_rule(p);
}
#define RULE_FOR_VALUES(p, number, index, ...)                                                     \
  rule_for_values(p, number, index, (const uint32_t[]){__VA_ARGS__},                               \
                  COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static void rule_for_open(struct program *p, long number, int flags_index) {
  begin_rule(p, number);
  load_argument(p, flags_index, false);
  allow_if(p, BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, false);
  end_rule(p);
}

static void rule_for_null(struct program *p, long number, int index) {
  begin_rule(p, number);
  load_argument(p, index, true);
  emit(p, BPF_JMP | BPF_JEQ, 0, 0, 3);
  load_argument(p, index, false);
  allow_if(p, BPF_JEQ, 0, true);
  end_rule(p);
}

static void rule_for_class(struct program *p, const struct call_row *row) {
  const unsigned inert = 1U << DESCRIPTOR_NULL | 1U << DESCRIPTOR_READABLE;
  if (row->class == CALL_READS) {
    rule_for_descriptors(p, row->number, inert | 1U << DESCRIPTOR_INPUT);
  } else if (row->class == CALL_WRITES) {
    rule_for_descriptors(p, row->number, inert);
  } else if (row->class != CALL_UNKNOWN) {
    allow_if(p, BPF_JEQ, row->number, true);
  }
}

bool filter_install(void) {
  struct program p = {.length = 0};
  load(&p, offsetof(struct seccomp_data, arch));
  emit(&p, BPF_JMP | BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
  emit(&p, BPF_RET, SECCOMP_RET_KILL_PROCESS, 0, 0);
  load(&p, offsetof(struct seccomp_data, nr));
  rule_for_open(&p, SYS_openat, 2);
  rule_for_descriptors(&p, SYS_close, 0);
  for (size_t i = 0; i < call_table_size; i++) rule_for_class(&p, &call_table[i]);
  rule_for_open(&p, SYS_open, 1);
  RULE_FOR_VALUES(&p, SYS_ioctl, 1, TCGETS, TIOCGWINSZ, FIONREAD);
  RULE_FOR_VALUES(&p, SYS_futex, 1, FUTEX_WAKE_PRIVATE);
  RULE_FOR_VALUES(&p, SYS_clock_gettime, 0, CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,
                  CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME);
  RULE_FOR_VALUES(&p, SYS_clock_nanosleep, 0, CLOCK_REALTIME, CLOCK_MONOTONIC);
  RULE_FOR_VALUES(&p, SYS_alarm, 0, 0);
  rule_for_null(&p, SYS_brk, 0);
  rule_for_null(&p, SYS_sigaltstack, 0);
  rule_for_null(&p, SYS_prlimit64, 2);
  trap_unless_ours(&p);
  /* Older kernels would otherwise turn on a mitigation that slows the program. */
  struct sock_fprog filter = {p.length, p.code};
  return SYS(prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
         SYS(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0;
}
