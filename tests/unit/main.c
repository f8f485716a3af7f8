/* unit [SUITE]... */
#include "unit.h"

#include "arch/x86_64/cpu.h"
#include "base/process.h"
#include "common/options.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <stdlib.h>

/* The nurseries cannot be refilled, so the suites that use them up come last. */
static const struct suite {
  const char *name;
  const CU_TestInfo *tests;
  CU_InitializeFunc prepare;
} suites[] = {
    {"options", options_tests, NULL},
    {"text", text_tests, NULL},
    {"poison", poison_tests, NULL},
    {"poison-maps", poison_map_tests, NULL},
    {"choice", choice_tests, NULL},
    {"maps", maps_tests, NULL},
    {"policy", policy_tests, NULL},
    {"printf", printf_tests, NULL},
    {"scanf", scanf_tests, NULL},
    {"nursery", heap_tests, NULL},
    {"nursery-model", model_tests, NULL},
    {"arena", heap_tests, use_up_nurseries},
    {"arena-model", model_tests, use_up_nurseries},
    {"quarantine", quarantine_tests, use_up_nurseries},
};

static struct options default_options;
static struct process initial_process;
static bool has_avx2;

static void put_back(void) {
  options = default_options;
  process = initial_process;
  traits = (struct traits){0};
  this_run = (struct this_run){0};
  cpu_has_avx2 = has_avx2;
  poison_exact = true;
}

static bool is_wanted(const char *name, char **names) {
  for (char **wanted = names; *wanted; wanted++)
    if (strcmp(*wanted, name) == 0) return true;
  return !*names;
}

static bool add(const struct suite *suite) {
  CU_pSuite added =
      CU_add_suite_with_setup_and_teardown(suite->name, suite->prepare, NULL, NULL, put_back);
  for (const CU_TestInfo *test = suite->tests; added && test->pName; test++)
    if (!CU_add_test(added, test->pName, test->pTestFunc)) return false;
  return added;
}

int main(int argc, char **argv) {
  unsetenv("RETTOKEN_OPTIONS");
  unsetenv("ASAN_OPTIONS");
  heap_init();
  default_options = options;
  initial_process = process;
  has_avx2 = cpu_has_avx2;

  if (CU_initialize_registry() != CUE_SUCCESS) return 1;
  for (size_t i = 0; i < COUNT_OF(suites); i++)
    if (is_wanted(suites[i].name, argv + 1) && !add(&suites[i])) return 1;
  if ((int)CU_get_registry()->uiNumberOfSuites < argc - 1) {
    fputs("unknown suite; choose among", stderr);
    for (size_t i = 0; i < COUNT_OF(suites); i++) fprintf(stderr, " %s", suites[i].name);
    fputc('\n', stderr);
    return 2;
  }
  CU_basic_set_mode(CU_BRM_VERBOSE);
  bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failure_records() == 0;
  CU_cleanup_registry();
  return !passed;
}
