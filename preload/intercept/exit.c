/* The ways in which a program exits. Under a fuzzer, a run that has found an error must end as a
 * crash, even if another thread or a callback of the report tries to exit first. */
#include "intercept/intercept.h"
#include "limits/memory.h"
#include "limits/timeout.h"
#include "report/recovery.h"
#include "report/report.h"
#include "tracing/flush.h"

/* Names this library to atexit, which jemalloc links. The start files would define it. */
void *__dso_handle = &__dso_handle;

/* As a destructor it covers exit, and the return from main. */
__attribute__((destructor)) static void before_exit(void) {
  report_refuse_clean_end();
  timeout_refuse_exit();
  memory_limit_refuse_exit();
  recovery_note_exit();
}

/* These run no exit handlers. */
#define EXIT(name)                                                                                 \
  INTERCEPT(void, name, int status) {                                                              \
    before_exit();                                                                                 \
    flush_branches();                                                                              \
    REAL(name)(status);                                                                            \
  }
EXIT(_exit)
EXIT(_Exit)
