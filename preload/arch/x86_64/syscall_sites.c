/* The system call instruction has two bytes and a jump needs five, so a neighbour makes room. It
 * moves to a stub, and the jump to that stub takes its place:
 *
 *   the one before    mov $number, %eax; syscall    ->   jmp stub; syscall
 *   the one after     syscall; cmp $-4096, %rax     ->   jmp stub; (the rest of the cmp)
 */
#include "arch/x86_64/syscall_sites.h"

#include "arch/x86_64/displacement.h"
#include "arch/x86_64/syscall_layout.h"

#include <string.h>
#include <sys/mman.h>

enum { RESUME_OFFSET = 21 };

struct stub {
  uint8_t code[STUB_BYTES - sizeof(uintptr_t)];
  uintptr_t pc; /* of its site, even if that could not be patched; 0 if the stub is free */
};

extern struct stub syscall_stubs[STUB_COUNT] __attribute__((visibility("hidden")));
extern const char syscall_entry_from_libc[] __attribute__((visibility("hidden")));

static struct range libc_code;

void syscall_sites_init(struct range code) { libc_code = code; }

bool syscall_site_is_in_libc(uintptr_t pc) { return range_has(libc_code, pc); }

uintptr_t syscall_site_resume(uintptr_t pc) {
  const uint8_t *site = (const uint8_t *)pc - SYSCALL_BYTES;
  if (!syscall_site_is_in_libc(pc) || *site != NEAR_JUMP_OPCODE) return pc;
  return near_jump_target(site) + RESUME_OFFSET;
}

/* Whether the five bytes before the site are an instruction that loads the call's number. */
static bool can_move_the_one_before(const uint8_t *site, long number) {
  static const uint8_t load_from_stack[] = {0x48, 0x8b, 0x44, 0x24};
  enum { LOAD_CONSTANT = 0xb8, REX = 0x40 };
  const uint8_t *before = site - NEAR_JUMP_BYTES;
  return memcmp(before, load_from_stack, sizeof load_from_stack) == 0 ||
         (*before == LOAD_CONSTANT && displacement_at((uintptr_t)before + 1) == number &&
          (before[-1] & 0xf0) != REX);
}

/* Whether any bytes nearby could be a jump to `target`. */
static bool may_be_jumped_to(const uint8_t *target) {
  enum { SHORT_JUMP = 0xeb, SHORT_BRANCH = 0x70, ESCAPE = 0x0f, BRANCH = 0x80, REACH = 2048 };
  const uint8_t *at = (const uint8_t *)greater((uintptr_t)target - REACH, libc_code.start + 1);
  const uint8_t *end = (const uint8_t *)lesser((uintptr_t)target + REACH, libc_code.end);
  for (; at + NEAR_JUMP_BYTES <= end; at++) {
    if ((*at == SHORT_JUMP || (*at & 0xf0) == SHORT_BRANCH) && at + 2 + (int8_t)at[1] == target)
      return true;
    if ((*at == NEAR_JUMP_OPCODE || ((*at & 0xf0) == BRANCH && at[-1] == ESCAPE)) &&
        near_jump_target(at) == (uintptr_t)target)
      return true;
  }
  return false;
}

/* The size of the instruction after the site if it is the test for an error, or else 0. */
static size_t movable_size_after(const uint8_t *after) {
  enum { REX_W = 0x48, COMPARE = 0x3d };
  size_t prefix = *after == REX_W;
  if (after[prefix] != COMPARE || may_be_jumped_to(after)) return 0;
  return prefix + 1 + sizeof(int32_t);
}

static void emit(uint8_t **at, const void *bytes, size_t size) {
  memcpy(*at, bytes, size);
  *at += size;
}

/* An instruction that ends with its distance from `target`. */
static void emit_relative(uint8_t **at, const char *opcode, const void *target) {
  emit(at, opcode, strlen(opcode));
  int32_t distance = (int32_t)((const uint8_t *)target - *at - sizeof distance);
  emit(at, &distance, sizeof distance);
}

static void emit_entry(uint8_t **at, const uint8_t *pc, const uint8_t *resume) {
  emit_relative(at, "\x48\x8d\x0d", pc);     /* lea pc(%rip), %rcx */
  emit_relative(at, "\x4c\x8d\x1d", resume); /* lea resume(%rip), %r11 */
  emit_relative(at, "\xe9", syscall_entry_from_libc);
}

/* Returns the place for the jump to the stub, or NULL if the site has none. */
static uint8_t *write_stub(uint8_t *at, uint8_t *pc, long number) {
  uint8_t *site = pc - SYSCALL_BYTES;
  if (can_move_the_one_before(site, number)) {
    emit(&at, site - NEAR_JUMP_BYTES, NEAR_JUMP_BYTES);
    emit_entry(&at, pc, pc);
    return site - NEAR_JUMP_BYTES;
  }
  size_t moved = movable_size_after(pc);
  if (!moved) return NULL;
  emit_entry(&at, pc, at + RESUME_OFFSET);
  emit(&at, site, SYSCALL_BYTES + moved);
  emit_relative(&at, "\xe9", pc + moved);
  return site;
}

/* Code stays executable throughout, since this file's own may share the page. */
static bool set_writable(const void *start, size_t size, bool writable) {
  uintptr_t page = align_down((uintptr_t)start, PAGE_BYTES);
  return SYS(mprotect, page, (uintptr_t)start + size - page,
             PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0)) == 0;
}

void syscall_site_patch(uintptr_t pc, long number) {
  struct stub *stub = syscall_stubs;
  while (stub < syscall_stubs + STUB_COUNT && stub->pc && stub->pc != pc) stub++;
  uintptr_t distance = greater(pc, (uintptr_t)stub) - lesser(pc, (uintptr_t)stub);
  if (stub == syscall_stubs + STUB_COUNT || stub->pc || distance > INT32_MAX / 2 ||
      !set_writable(stub, sizeof *stub, true))
    return;
  stub->pc = pc;
  uint8_t *place = write_stub(stub->code, (uint8_t *)pc, number), *at = place;
  set_writable(stub, sizeof *stub, false);
  if (!place || !set_writable(place, NEAR_JUMP_BYTES, true)) return;
  emit_relative(&at, "\xe9", stub);
  set_writable(place, NEAR_JUMP_BYTES, false);
}
