#include "poison/fake_stack.h"

#include "base/real.h"
#include "base/thread.h"
#include "poison/map.h"

#include <errno.h>
#include <sys/mman.h>

/* GCC's classes of frame are 64 << class bytes large, and aligned to that. */
enum { CLASSES = 11, SMALLEST = 64, CLASS_BYTES = 512 << 10, MOST_STACKS = 256 };

struct fake_stack {
  uint8_t frames[CLASSES][CLASS_BYTES];
  struct size_class {
    size_t next;
    size_t refusals_left;
    /* GCC's code clears a frame's flag through the pointer in its last word. */
    uint8_t taken[CLASS_BYTES / SMALLEST];
    uintptr_t real_stack[CLASS_BYTES / SMALLEST];
  } classes[CLASSES];
  struct fake_stack **entry;
  uintptr_t mapping;
};
enum { ALIGNMENT = SMALLEST << (CLASSES - 1) };
#define MAPPING_BYTES (sizeof(struct fake_stack) + ALIGNMENT)

static struct fake_stack *all[MOST_STACKS];
static THREAD_LOCAL struct fake_stack *own;
static THREAD_LOCAL bool tried;

static void unmap(uintptr_t mapping) {
  int error = errno;
  munmap((void *)mapping, MAPPING_BYTES);
  errno = error;
}

/* Gives the calling thread a fake stack. If that fails, its frames stay on its real stack. */
static struct fake_stack *create(void) {
  tried = true;
  long mapping = sys_map_for_program(0, MAPPING_BYTES);
  if (sys_failed(mapping)) return NULL;
  struct fake_stack *stack = (struct fake_stack *)align_up(mapping, ALIGNMENT);
  stack->mapping = mapping;
  bool covered = shadow_map.cover(mapping, mapping + MAPPING_BYTES);
  for (stack->entry = all; covered && stack->entry < all + MOST_STACKS; stack->entry++)
    if (__sync_bool_compare_and_swap(stack->entry, NULL, stack)) return own = stack;
  unmap(mapping);
  return NULL;
}

void fake_stack_release(void) {
  struct fake_stack *stack = own;
  own = NULL;
  tried = true;
  if (!stack) return;
  shadow_map.clear((uintptr_t)stack, (uintptr_t)stack->classes);
  __atomic_store_n(stack->entry, NULL, __ATOMIC_RELEASE);
  unmap(stack->mapping);
}

uintptr_t fake_stack_frame_holding(uintptr_t address) {
  for (size_t i = 0; i < MOST_STACKS; i++) {
    uintptr_t start = (uintptr_t)__atomic_load_n(&all[i], __ATOMIC_ACQUIRE);
    uintptr_t class = (address - start) / CLASS_BYTES;
    if (start && class < CLASSES) return align_down(address, (uintptr_t)SMALLEST << class);
  }
  return 0;
}

void fake_stack_for_each_taken(void (*visit)(struct range)) {
  for (size_t i = 0; i < MOST_STACKS; i++) {
    for (unsigned class = 0; all[i] && class < CLASSES; class ++) {
      size_t frame_bytes = (size_t)SMALLEST << class;
      for (size_t index = 0; index < CLASS_BYTES / frame_bytes; index++) {
        uintptr_t frame = (uintptr_t)&all[i]->frames[class][index * frame_bytes];
        if (all[i]->classes[class].taken[index]) visit((struct range){frame, frame + frame_bytes});
      }
    }
  }
}

/* A longjmp or an exception leaves functions without giving their frames back. Such a frame is free
 * if its function's real frame lay below the present one. */
static bool is_abandoned(uintptr_t real_stack, uintptr_t here) {
  return real_stack <= here && range_has(this_thread.stack, real_stack) &&
         range_has(this_thread.stack, here);
}

static uintptr_t take(unsigned class, size_t size, uintptr_t here) {
  struct fake_stack *stack = own ?: tried ? NULL : create();
  if (!stack) return 0;
  struct size_class *size_class = &stack->classes[class];
  size_t frame_bytes = (size_t)SMALLEST << class, count = CLASS_BYTES / frame_bytes;
  /* After a search that finds no free frame, so many calls are refused at once. Otherwise deep
   * recursion would search at every call. */
  if (size_class->refusals_left && size_class->refusals_left--) return 0;
  for (size_t tries = 0; tries < count; tries++) {
    size_t index = size_class->next++ % count;
    if (size_class->taken[index] && !is_abandoned(size_class->real_stack[index], here)) continue;
    size_class->real_stack[index] = here;
    size_class->taken[index] = true;
    uintptr_t frame = (uintptr_t)&stack->frames[class][index * frame_bytes];
    ((uint8_t **)(frame + frame_bytes))[-1] = &size_class->taken[index];
    shadow_map.clear(frame, frame + size);
    return frame;
  }
  size_class->refusals_left = count;
  return 0;
}

static void give_back(unsigned class, uintptr_t frame, size_t size) {
  shadow_map.set(frame, frame + size, RETTOKEN_RETURNED);
  *((uint8_t **)(frame + ((size_t)SMALLEST << class)))[-1] = false;
}

#define CLASS(class)                                                                               \
  ENTRY(uintptr_t, __asan_stack_malloc_##class, size_t size) {                                     \
    return take(class, size, (uintptr_t)__builtin_frame_address(0));                               \
  }                                                                                                \
  ENTRY(void, __asan_stack_free_##class, uintptr_t frame, size_t size) {                           \
    give_back(class, frame, size);                                                                 \
  }
CLASS(0)
CLASS(1)
CLASS(2)
CLASS(3)
CLASS(4)
CLASS(5)
CLASS(6)
CLASS(7)
CLASS(8)
CLASS(9)
CLASS(10)
