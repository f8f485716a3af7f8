/* What the runtime and this library know of each other. They are built and shipped together. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_HOST_H
#define RETTOKEN_ENGINES_LIBFUZZER_LIBRARY_HOST_H

#include "common/range.h"
#include "coverage/comparisons.h"
#include "harness.h"
#include "rettoken-abi.h"

#include <signal.h>

/* The runtime fills this in before it loads the library. */
struct libfuzzer_host {
  struct rettoken_harness *harness;
  int (*test)(const uint8_t *data, size_t size); /* runs the harness on one input */
  void (*listen)(const struct comparison_listener *);
  /* The start of the function around `pc`; 0 if that is unknown, or only a part of a function. */
  uintptr_t (*function_entered_by)(uintptr_t pc);
  bool (*is_in_runtime)(uintptr_t pc);
  bool reports_signal[NSIG];
  void *memcmp, *memcpy, *memmem, *memmove, *memset; /* libc's own, without checks */
};
extern struct libfuzzer_host __rettoken_libfuzzer_host __attribute__((visibility("default")));

/* The library exports one of these as __rettoken_libfuzzer_library. */
struct libfuzzer_library {
  void (*add_module)(const struct rettoken_module *module, struct range code);
  int (*run)(int argc, char **argv); /* returns the exit status */
};

#endif
