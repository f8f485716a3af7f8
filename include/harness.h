/* What the `main` of a libFuzzer-style harness tells the runtime and the loader. Programs outlive
 * releases, so nothing here may change its meaning. */
#ifndef RETTOKEN_HARNESS_H
#define RETTOKEN_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A unit flag, as in rettoken-abi.h: that `main` can hand over to libFuzzer. */
#define RETTOKEN_UNIT_LIBFUZZER 0x20000

/* The file that holds libFuzzer. It lies beside the program or the runtime. */
#define RETTOKEN_LIBFUZZER_FILE "librettoken-libfuzzer.so"

/* The program exports one of these as __rettoken_harness. What the harness lacks is null. */
struct rettoken_harness {
  int (*test)(const uint8_t *data, size_t size); /* calls LLVMFuzzerTestOneInput */
  int (*initialize)(int *argc, char ***argv);
  void (*custom_mutator)(void), (*custom_cross_over)(void);
  uint8_t *extra_counters, *extra_counters_end; /* coverage that the harness records itself */
  volatile bool is_testing;                     /* `test` has not returned yet */
  size_t (*mutate)(uint8_t *data, size_t size, size_t limit); /* libFuzzer's, once it runs */
};

#endif
