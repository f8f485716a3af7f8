#include "pools/foreign.h"

#include "arch/x86_64/function_mark.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "heap/heap.h"
#include "poison/fake_frames.h"

#include <errno.h>
#include <sys/auxv.h>

EXPORT void _ZSt17__throw_bad_allocv(void) __attribute__((weak));

/* An address in the function of the fuzzer's driver that calls the harness. */
static uintptr_t driver;

ENTRY(void, __rettoken_driver, void) {
  if (!driver) driver = (uintptr_t)__builtin_return_address(0);
}

static bool in_library_with(uintptr_t pc, uintptr_t landmark) {
  struct image image;
  return landmark && image_holding(landmark, &image) && !image.is_executable &&
         range_has(image.extent, pc);
}

/* The runtime, libc, the dynamic loader and libstdc++ grow none of the program's vectors. */
static bool in_system_library(uintptr_t pc) {
  return in_library_with(pc, (uintptr_t)in_system_library) || range_has(libc_code(), pc) ||
         in_library_with(pc, getauxval(AT_BASE)) ||
         in_library_with(pc, (uintptr_t)_ZSt17__throw_bad_allocv);
}

static bool look_at_caller(const struct unwound_frame *frame, void *found) {
  if (!frame->pc || in_system_library(frame->pc)) return true;
  uintptr_t function = unwind_function_holding(frame->pc + frame->interrupted);
  if (function == getauxval(AT_ENTRY) || (driver && function == unwind_function_holding(driver)))
    return false;
  *(bool *)found = !function || !function_has_mark(function, sys_readable);
  return !*(bool *)found;
}

bool foreign_is_calling(void) {
  bool found = false;
  int error = errno;
  unwind_slowly(look_at_caller, &found);
  errno = error;
  return found;
}

/* A vector is three pointers: its start, the end of its elements, and the end of its capacity. */
static THREAD_LOCAL struct search {
  const struct block *block;
  uintptr_t byte;
  bool found;
} search;

static void search_range(struct range range) {
  uintptr_t start = search.block->start, size = search.block->size, readable_until = 0;
  for (uintptr_t at = align_up(range.start, 8); at + 24 <= range.end && !search.found; at += 8) {
    if (at + 24 > readable_until) {
      readable_until = align_up(at + 24, PAGE_BYTES);
      if (!sys_readable(at) || !sys_readable(at + 16)) {
        at = (sys_readable(at + 16) ? at + 8 : readable_until) - 8;
        readable_until = 0;
        continue;
      }
    }
    const word_t *words = word_at(at);
    search.found = words[0] == start && words[2] - start == size && words[1] > search.byte &&
                   words[1] <= words[2];
  }
}

static int search_image(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  if (in_system_library(info->dlpi_addr)) return 0;
  for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
       header++) {
    uintptr_t start = header->p_type == PT_TLS ? (uintptr_t)info->dlpi_tls_data
                      : header->p_type == PT_LOAD && (header->p_flags & PF_W)
                          ? info->dlpi_addr + header->p_vaddr
                          : 0;
    if (start) search_range((struct range){start, start + header->p_memsz});
  }
  return search.found;
}

static void search_stack(const struct thread *thread) {
  if (thread != &this_thread) search_range(thread->stack);
}

/* Frames of the runtime's hold the block's bounds too, and what lies below them is dead. */
static bool find_programs_frame(const struct unwound_frame *frame, void *sp) {
  *(uintptr_t *)sp = frame->sp;
  return in_system_library(frame->pc);
}

bool foreign_has_grown(const struct block *block, uintptr_t byte) {
  int error = errno;
  search = (struct search){block, byte, false};
  uintptr_t sp = 0;
  unwind_slowly(find_programs_frame, &sp);
  struct range stack = this_thread.stack;
  search_range((struct range){range_has(stack, sp) ? sp : stack.start, stack.end});
  poison_for_each_fake_frame(search_range);
  fake_frames_for_each_live(search_range);
  dl_iterate_phdr(search_image, NULL);
  heap_for_each_part(search_range);
  thread_for_each(search_stack);
  errno = error;
  return search.found;
}
