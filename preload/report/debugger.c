#include "report/debugger.h"

#include "base/real.h"
#include "base/window.h"

#include <sys/mman.h>

/* A function that is there only to be stopped at. */
#define LANDMARK(name, symbol)                                                                     \
  EXPORT void name(void) __asm__(symbol);                                                          \
  __attribute__((noipa)) void name(void) {}

LANDMARK(asan_report_error, "__asan_report_error")
LANDMARK(sanitizer_die, "_ZN11__sanitizer3DieEv")

static void (*librarys_on_error)(void);

/* An executable's own definition takes the place of this one. A library's comes after it. */
EXPORT void __asan_on_error(void);
__attribute__((weak, noipa)) void __asan_on_error(void) {
  if (librarys_on_error) librarys_on_error();
}

void debugger_init(void) { librarys_on_error = real_find("__asan_on_error"); }

void debugger_note_error(void) {
  asan_report_error();
  __asan_on_error();
}

void debugger_note_death(void) { sanitizer_die(); }

void debugger_trim_core(void) {
  /* The symbolizer may yet take a few blocks, which nobody will miss. */
  for (int area = 0; area < AREA_COUNT; area++)
    SYS(madvise, window.open_end[area], window.area[area].end - window.open_end[area],
        MADV_DONTDUMP);
}
