// With handle_segv=2 and its kin, the program's own handler cannot hide a crash.
// expect: SEGV|FPE
// variants: 4
#include "cases.h"
#include <signal.h>

const char *__asan_default_options(void) { return "handle_segv=2:handle_sigfpe=2"; }
static void swallow(int number) { _Exit(0); }

int main(int argc, char **argv) {
  int number = argc <= 2 ? SIGSEGV : SIGFPE;
  if (argc % 2)
    CHECK(signal(number, swallow) == SIG_DFL);
  else
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = swallow}, NULL) == 0);
  if (number == SIGSEGV) return *hide(NULL); // BUG
  return argc / (int)(size_t)hide(NULL);     // BUG
}
