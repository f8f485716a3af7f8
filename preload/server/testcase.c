#include "server/testcase.h"

#include "base/real.h"
#include "common/options.h"
#include "heap/heap.h"
#include "server/input.h"
#include "server/shared.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_CAPACITY = 1 << 20 }; /* that of AFL++'s own buffer */

static uint8_t *block;
static size_t capacity, size;
static bool current; /* the block holds this turn's input */

void testcase_prepare(size_t longest_input) {
  if (block) return;
  capacity = greater(longest_input, LEAST_CAPACITY);
  block = heap_allocate(
      &(struct request){.size = capacity + 1, .family = FAMILY_MALLOC, .zeroed = true});
  if (!block) sys_fatal("no memory for the input's buffer; raise the limit on the heap");
}

static bool input_is_shared(void) { return shared && shared->shared_input; }

/* It calls libc, where the executor sees the program's first touch of its input. */
static size_t read_stdin(void) {
  int error = errno;
  size_t done = 0;
  for (long got = 1; done < capacity && (got > 0 || (got < 0 && errno == EINTR));)
    if ((got = syscall(SYS_read, 0L, block + done, capacity - done)) > 0) done += got;
  errno = error;
  return done;
}

static void load(void) {
  if (!input_is_shared()) {
    heap_resize_large(block, capacity, false);
    size = read_stdin();
  }
  /* That read may have been the snapshot, after which the fuzzer shares its input. */
  bool copies = input_is_shared();
  struct range input = copies ? input_contents() : (struct range){0, 0};
  if (copies) size = input.end - input.start;
  if (size > capacity)
    sys_fatal("an input of %zu bytes does not fit; take the buffer after the fork server starts",
              size);
  heap_resize_large(block, options.input_redzone ? size : capacity, options.input_redzone);
  if (copies) memcpy(block, (const void *)input.start, size);
  current = true;
}

bool testcase_allows_write(uintptr_t byte) {
  if (!current || byte != (uintptr_t)block + size) return false;
  heap_resize_large(block, size + 1, true);
  return true;
}

ENTRY(uint8_t *, __rettoken_testcase, void) {
  testcase_prepare(0);
  if (!current && input_is_shared()) load();
  return block;
}

ENTRY(unsigned, __rettoken_testcase_size, void) {
  testcase_prepare(0);
  if (!current) load();
  return size;
}

/* At the start of each turn of a persistent loop. As under AFL++, stdin is read only once the
 * harness asks for the size. */
ENTRY(void, __rettoken_testcase_next, void) {
  current = false;
  if (block && input_is_shared()) load();
}
