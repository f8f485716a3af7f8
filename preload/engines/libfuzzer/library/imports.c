/* Binds some of libFuzzer's imports to what the runtime has found, as the library is loaded. */
#include "engines/libfuzzer/library/host.h"

#define BIND(name, value)                                                                          \
  static __attribute__((used)) void (*find_##name(void))(void) { return (void (*)(void))(value); } \
  void name(void) __attribute__((ifunc("find_" #name)));

/* libFuzzer tests these for null. The program does not export them. */
BIND(LLVMFuzzerInitialize, __rettoken_libfuzzer_host.harness->initialize)
BIND(LLVMFuzzerCustomMutator, __rettoken_libfuzzer_host.harness->custom_mutator)
BIND(LLVMFuzzerCustomCrossOver, __rettoken_libfuzzer_host.harness->custom_cross_over)

/* Its own work needs no checks. The linker sends its calls to these names. */
BIND(__wrap_memcmp, __rettoken_libfuzzer_host.memcmp)
BIND(__wrap_memcpy, __rettoken_libfuzzer_host.memcpy)
BIND(__wrap_memmem, __rettoken_libfuzzer_host.memmem)
BIND(__wrap_memmove, __rettoken_libfuzzer_host.memmove)
BIND(__wrap_memset, __rettoken_libfuzzer_host.memset)

/* A program that is linked with -static-libubsan has functions of these names too. */
#define BIND_TO_RUNTIME(name)                                                                      \
  void runtimes_##name(void) __asm__(RETTOKEN_ENTRY_PREFIX #name);                                 \
  BIND(name, runtimes_##name)
BIND_TO_RUNTIME(__sanitizer_acquire_crash_state)
BIND_TO_RUNTIME(__sanitizer_print_stack_trace)
BIND_TO_RUNTIME(__sanitizer_set_death_callback)
BIND_TO_RUNTIME(__sanitizer_set_report_fd)
BIND_TO_RUNTIME(__sanitizer_symbolize_pc)
