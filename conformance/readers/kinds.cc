// kinds NAME: commits the error of that name in culprit(), called from middle() and outer().
#include <malloc.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define OPAQUE __attribute__((noipa))

static char table[13];
static volatile int zero;

OPAQUE static char *hide(const void *pointer) { return (char *)pointer; }

OPAQUE static char *escape() {
  char local[13];
  return hide(local);
}

OPAQUE __attribute__((no_sanitize_address)) static void write_unchecked(char *at) { *at = 1; }

OPAQUE void culprit(const char *name) {
#define ON(wanted) if (strcmp(name, wanted) == 0)
  char buffer[13] = "", *block = hide(malloc(64));
  ON("heap-read") zero = block[64];
  ON("heap-write") block[64] = 1;
  ON("libc-call") memset(block, 0, 65 + zero);
  ON("freed") free(hide(block)), zero = *block;
  ON("freed-large") free(hide(block = hide(malloc(1 << 20)))), zero = block[1 << 19];
  ON("unchecked-write") write_unchecked(block + 64);
  ON("stack-overflow") hide(buffer)[13] = 1;
  ON("alloca") hide(__builtin_alloca(13 + zero))[13] = 1;
  ON("returned") zero = *escape();
  ON("global") zero = hide(table)[13];
  ON("poisoned") __asan_poison_memory_region(block, 64), zero = *block;
  ON("container") {
    __sanitizer_annotate_contiguous_container(block, block + 64, block + 64, block + 8);
    zero = block[16];
  }
  ON("scope") {
    char *kept;
    {
      char ended[13];
      kept = hide(ended);
    }
    zero = *kept;
  }
  ON("scope-in-register") {
    int *kept;
    {
      int ended = zero;
      kept = &ended;
    }
    zero = *kept;
  }
  ON("negative-size") memset(block, 0, zero - 1);
  ON("memcpy-overlap") memcpy(block, hide(block + 1), 8 + zero);
  ON("strcpy-overlap") strcpy(block, hide(strcpy(block + 1, "text")));
  ON("double-free") free(hide(block));
  ON("bad-free") free(hide(block + 1));
  ON("wrong-family") free(hide(new char));
  ON("wrong-type") operator delete(hide(operator new(8)), 9);
  ON("not-owned") zero = malloc_usable_size(hide(table));
  ON("no-memory") hide(malloc((size_t)1 << 46));
  ON("null") zero = *hide(nullptr);
  ON("wild-write") * hide((void *)0x200000000000) = 1;
  ON("bus") zero = *hide(mmap(nullptr, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0));
  ON("divide") zero = 7 / zero;
  ON("trap") __builtin_trap();
  ON("abort") abort();
  ON("leak") hide(malloc(13));
  ON("leak-cycle") {
    char **first = (char **)hide(malloc(8)), **second = (char **)hide(malloc(8));
    *first = (char *)second, *second = (char *)first;
  }
  free(block);
  zero = 0;
}

OPAQUE void underflow() {
  char buffer[13];
  zero = hide(buffer)[-1];
}

OPAQUE void recurse() {
  if (!zero) recurse();
  zero = 0;
}

OPAQUE void middle(const char *name) {
  ON("stack-underflow") underflow();
  ON("recursion") recurse();
  culprit(name);
  zero = 0;
}

OPAQUE void outer(const char *name) {
  middle(name);
  zero = 0;
}

int main(int, char **argv) {
  outer(argv[1]);
  return 0;
}
