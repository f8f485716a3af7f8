/* What the unit tests share. Before each test the options and the process's flags are put back. */
#ifndef RETTOKEN_TESTS_UNIT_H
#define RETTOKEN_TESTS_UNIT_H

#include "heap/heap.h"

#include <CUnit/CUnit.h>
#include <string.h>

#define TEST(function)                                                                             \
  { #function, function }

/* Ends the test if the condition is false, so a loop fails once. */
#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    bool holds = (condition);                                                                      \
    CU_assertImplementation(holds, __LINE__, #condition, __FILE__, "", CU_TRUE);                   \
    if (!holds) __builtin_unreachable();                                                           \
  } while (0)

/* Each ends with CU_TEST_INFO_NULL. */
extern const CU_TestInfo options_tests[], text_tests[], poison_tests[], heap_tests[],
    quarantine_tests[], model_tests[], maps_tests[], policy_tests[], printf_tests[], scanf_tests[],
    choice_tests[], poison_map_tests[];

/* Makes the arena serve every later block. */
int use_up_nurseries(void);

static inline char *allocate(size_t size) {
  char *block = heap_allocate(&(struct request){.size = size, .family = FAMILY_MALLOC});
  REQUIRE(block);
  return block;
}

static inline enum free_error release(void *block) {
  return heap_free(block, &(struct claim){.family = FAMILY_MALLOC, .size = SIZE_UNKNOWN});
}

static inline char *first_poison(const char *start, size_t size) {
  return (char *)poison_find((uintptr_t)start, size);
}

static inline bool all_are(const char *start, size_t size, char value) {
  return size == 0 || (*start == value && memcmp(start, start + 1, size - 1) == 0);
}

#endif
