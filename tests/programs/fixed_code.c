/* A library that forbids its process to make code writable, or ends it with 77 if Linux cannot. */
#include <sys/prctl.h>
#include <unistd.h>

enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };

__attribute__((constructor)) static void forbid(void) {
  if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0) _exit(77);
}
