// Atomic operations on a word whose last byte lies past its block.
// expect: heap-buffer-overflow
// variants: 9
// not-in: shadow
// asan: fails, it does not check __atomic_test_and_set
#include "cases.h"

int main(int argc, char **argv) {
  enum { ORDER = __ATOMIC_SEQ_CST };
  int *word = (int *)hide(calloc(1, 3)), expected = 0;
  if (argc == 1) return __atomic_load_n(word, ORDER) == 77;                        // BUG
  if (argc == 2) __atomic_store_n(word, 1, ORDER);                                 // BUG
  if (argc == 3) __atomic_exchange_n(word, 1, ORDER);                              // BUG
  if (argc == 4) __atomic_compare_exchange_n(word, &expected, 1, 0, ORDER, ORDER); // BUG
  if (argc == 5) return __atomic_fetch_or(word, 4, ORDER) & 4 ? 3 : 0;             // BUG
  if (argc == 6) return __atomic_sub_fetch(word, 1, ORDER) == 0;                   // BUG
  if (argc == 7) __sync_bool_compare_and_swap(word, 0, 1);                         // BUG
  if (argc == 8) __sync_lock_release(word);                                        // BUG
  if (argc == 9) __atomic_test_and_set((char *)word + 3, ORDER);                   // BUG
  return 0;
}
