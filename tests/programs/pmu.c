// pmu refuse ERRNO | clock 0 | break OFFSET  PROGRAM [ARGUMENT]...
// Runs the program on a pretended PMU. perf_event_open fails, or opens a software event instead:
// a timer, or a breakpoint at that offset in the runtime. The kernel's samples then look like a
// stack of two branches, since the registers take its place: rbx to rcx, and before it rsi to rdi.
// Each event that was asked for is a line in the file `events`.
#define _GNU_SOURCE
#include <assert.h>
#include <linux/filter.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL_FD = 198, STATUS_FD, UNAVAILABLE = 77 };

static void filter(unsigned action) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}))
    exit(UNAVAILABLE);
}

static unsigned long runtime_in(int process) {
  char line[4096];
  sprintf(line, "/proc/%d/maps", process);
  FILE *maps = fopen(line, "r");
  unsigned long start = 0;
  while (!start && fgets(line, sizeof line, maps))
    if (strstr(line, "libminshadow.so")) start = strtoul(line, NULL, 16);
  fclose(maps);
  return start;
}

static void replace_event(int process, unsigned long offset) {
  struct perf_event_attr event;
  long address = ptrace(PTRACE_PEEKUSER, process, offsetof(struct user_regs_struct, rdi), 0);
  struct iovec here = {&event, sizeof event}, there = {(void *)address, sizeof event};
  assert(process_vm_readv(process, &here, 1, &there, 1, 0) == sizeof event);
  FILE *log = fopen("events", "a");
  fprintf(log, "type=%u config=%llu period=%llu branches=%#llx\n", event.type, event.config,
          event.sample_period, event.branch_sample_type);
  fclose(log);

  event.type = offset ? PERF_TYPE_BREAKPOINT : PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = offset ? 1 : 50000;
  if (offset) {
    event.bp_type = HW_BREAKPOINT_X;
    event.bp_addr = runtime_in(process) + offset;
    event.bp_len = sizeof(long);
  }
  // The ABI's number, 2, serves as the stack's size, and rax as its top.
  event.sample_type = (event.sample_type & ~PERF_SAMPLE_BRANCH_STACK) | PERF_SAMPLE_REGS_USER;
  event.branch_sample_type = 0;
  event.sample_regs_user = 0x7f;
  assert(process_vm_writev(process, &here, 1, &there, 1, 0) == sizeof event);
}

int main(int argc, char **argv) {
  assert(argc > 3);
  unsigned long number = strtoul(argv[2], NULL, 0);
  int refuses = strcmp(argv[1], "refuse") == 0, child = refuses ? 0 : fork(), status;
  if (child == 0) {
    if (!refuses && (ptrace(PTRACE_TRACEME, 0, 0, 0) || raise(SIGTRAP))) return UNAVAILABLE;
    filter(refuses ? SECCOMP_RET_ERRNO | number : SECCOMP_RET_TRACE);
    execvp(argv[3], argv + 3);
    return 127;
  }
  close(CONTROL_FD);
  close(STATUS_FD);
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL);
    if (status >> 16 == PTRACE_EVENT_SECCOMP) replace_event(child, number);
    ptrace(PTRACE_CONT, child, 0, WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status));
  }
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  return WEXITSTATUS(status);
}
