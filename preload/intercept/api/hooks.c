/* What <sanitizer/allocator_interface.h> tells a program of its allocations: hooks and totals. */
#include "base/lock.h"
#include "intercept/allocation.h"

typedef void malloc_hook(const volatile void *block, size_t size);
typedef void free_hook(const volatile void *block);

EXPORT malloc_hook __sanitizer_malloc_hook __attribute__((weak));
EXPORT free_hook __sanitizer_free_hook __attribute__((weak));

bool hooks_in_use;

/* ASan takes as many. They are only added. */
static struct hooks {
  malloc_hook *on_malloc;
  free_hook *on_free;
} installed[5];
static int installed_count;

void hooks_init(void) {
  if (__sanitizer_malloc_hook || __sanitizer_free_hook) hooks_in_use = true;
}

void hooks_note_allocation(void *block, size_t size) {
  if (__sanitizer_malloc_hook) __sanitizer_malloc_hook(block, size);
  for (int i = 0; i < __atomic_load_n(&installed_count, __ATOMIC_ACQUIRE); i++)
    installed[i].on_malloc(block, size);
}

void hooks_note_free(void *pointer) {
  struct block block;
  if (!heap_block_at(pointer, &block) || block.family == FAMILY_FREED) return;
  if (__sanitizer_free_hook) __sanitizer_free_hook(pointer);
  for (int i = 0; i < __atomic_load_n(&installed_count, __ATOMIC_ACQUIRE); i++)
    installed[i].on_free(pointer);
}

/* Returns how many pairs are installed now, or 0 if this one was refused. */
PUBLIC_ENTRY(int, __sanitizer_install_malloc_and_free_hooks, malloc_hook *on_malloc,
             free_hook *on_free) {
  static struct lock lock;
  lock_take(&lock);
  int count =
      on_malloc && on_free && installed_count < (int)COUNT_OF(installed) ? installed_count + 1 : 0;
  if (count) {
    installed[count - 1] = (struct hooks){on_malloc, on_free};
    __atomic_store_n(&installed_count, count, __ATOMIC_RELEASE);
    hooks_in_use = true;
  }
  lock_release(&lock);
  return count;
}

PUBLIC_ENTRY(size_t, __sanitizer_get_current_allocated_bytes, void) { return heap_live_bytes(); }
PUBLIC_ENTRY(size_t, __sanitizer_get_heap_size, void) { return heap_total_bytes(); }
PUBLIC_ENTRY(size_t, __sanitizer_get_free_bytes, void) {
  size_t total = heap_total_bytes();
  return total - lesser(heap_live_bytes(), total);
}

PUBLIC_ENTRY(uintptr_t, __sanitizer_get_allocated_begin, uintptr_t address) {
  struct block block;
  return heap_block_near(address, &block) && block.family != FAMILY_FREED &&
                 address - block.start < greater(block.size, 1)
             ? block.start
             : 0;
}
