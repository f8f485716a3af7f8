// step OUTPUT PROGRAM [ARGUMENT]...
// Single-steps the program, and writes a `struct step` for each branch instruction that it runs.
#include "step.h"

#include <assert.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_PTRACE = 77 };

static int is_prefix(uint8_t byte) {
  return (byte & 0xf0) == 0x40 || byte == 0xf2 || byte == 0xf3 || byte == 0x2e || byte == 0x3e ||
         byte == 0x66 || byte == 0x67;
}

static enum kind kind_of(const uint8_t *code, uint64_t advance) {
  unsigned at = 0;
  while (at < 6 && is_prefix(code[at])) at++;
  uint8_t first = code[at], second = code[at + 1], operation = second >> 3 & 7;
  if ((first & 0xf0) == 0x70 || (first & 0xfc) == 0xe0) return advance == at + 2 ? UNTAKEN : TAKEN;
  if (first == 0x0f && (second & 0xf0) == 0x80) return advance == at + 6 ? UNTAKEN : TAKEN;
  if (first == 0xe8 || first == 0xe9 || first == 0xeb || first == 0xc3) return UNCONDITIONAL;
  return first == 0xff && (operation == 2 || operation == 4) ? UNCONDITIONAL : NO_BRANCH;
}

int main(int argc, char **argv) {
  assert(argc > 2);
  int child = fork(), status;
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) execvp(argv[2], argv + 2);
    _exit(NO_PTRACE);
  }
  FILE *output = fopen(argv[1], "w");
  assert(output);
  uint64_t last = 0, code = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    uint64_t pc = ptrace(PTRACE_PEEKUSER, child, offsetof(struct user_regs_struct, rip), 0);
    struct step step = {last, pc, kind_of((const uint8_t *)&code, pc - last)};
    if (step.kind != NO_BRANCH) fwrite(&step, sizeof step, 1, output);
    code = ptrace(PTRACE_PEEKTEXT, child, last = pc, 0);
    ptrace(PTRACE_SINGLESTEP, child, 0, 0);
  }
  return fclose(output) != 0 || !WIFEXITED(status) ? 1 : WEXITSTATUS(status);
}
