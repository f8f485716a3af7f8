// Asks the runtime about ranges around all kinds of objects, as code in front of a loop does. The
// answer must be yes just where no byte is poisoned.
#include "../cases/cases.h"

#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>

enum { SHORTEST = 32, MARGIN = 17 };

static int is_clean(const char *first, size_t size) {
  const char *last = first + size - 1;
  __asm__ volatile("call *__rt1__rettoken_clean@GOTPCREL(%%rip)"
                   : "+a"(first), "+d"(last)
                   :
                   : "rcx", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "memory");
  return (int)(size_t)first;
}

// An object that ends a page with a mark may be refused.
static void ask_around(char *object, size_t size) {
  for (char *first = object - MARGIN; first < object + MARGIN; first++) {
    for (char *end = first + SHORTEST; end < object + size + MARGIN; end++) {
      int is_good = !__asan_region_is_poisoned(first, end - first);
      int ends_page = (((size_t)end - 1) | 7) % 4096 == 4095;
      CHECK(is_clean(first, end - first) == is_good || (is_good && ends_page));
    }
  }
}

static void *idle(void *nothing) { return nothing; }

char global[77];

int main(void) {
  for (size_t size = 24; size < 300; size += 13) {
    char *block = hide(malloc(size));
    ask_around(memset(block, 0xf7, size), size);
    for (size_t word = 0; word + 16 <= size; word += 8) {
      __asan_poison_memory_region(block + word, 8);
      CHECK(!is_clean(block, size));
      __asan_unpoison_memory_region(block + word, 8);
    }
    free(hide(block));
    ask_around(block, size);
  }
  char local[45];
  ask_around(hide(local), sizeof local);
  ask_around(global, sizeof global);

  char *large = hide(malloc(1 << 20));
  CHECK(is_clean(large, 1 << 20));
  free(hide(large));
  CHECK(!is_clean(large, 1 << 20) && !is_clean(NULL, 100) && !is_clean(global, -1));
  CHECK(!is_clean(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 100));

  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  CHECK(!is_clean(global, sizeof global));
  return pthread_join(thread, NULL);
}
