/* Binds some of libFuzzer's imports to what the runtime has found, as the library is loaded. */
#include "engines/libfuzzer/library/host.h"

#define BIND(name, value)                                                                          \
  static __attribute__((used)) void (*find_##name(void))(void) {                                   \
    return (void (*)(void))__rettoken_libfuzzer_host.value;                                        \
  }                                                                                                \
  void name(void) __attribute__((ifunc("find_" #name)));

/* libFuzzer tests these for null. The program does not export them. */
BIND(LLVMFuzzerInitialize, harness->initialize)
BIND(LLVMFuzzerCustomMutator, harness->custom_mutator)
BIND(LLVMFuzzerCustomCrossOver, harness->custom_cross_over)

/* Its own work needs no checks. The linker sends its calls to these names. */
BIND(__wrap_memcmp, memcmp)
BIND(__wrap_memcpy, memcpy)
BIND(__wrap_memmem, memmem)
BIND(__wrap_memmove, memmove)
BIND(__wrap_memset, memset)
