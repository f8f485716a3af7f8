/* Notices that the program confines itself with seccomp. From then on the runtime does without the
 * system calls that glibc's malloc and threads would not make. A filter comes from prctl, from
 * libseccomp, or from the system call seccomp, which needs PR_SET_NO_NEW_PRIVS first. */
#include "intercept/intercept.h"

#include <sys/prctl.h>

INTERCEPT(int, prctl, int option, long a, long b, long c, long d) {
  if (option == PR_SET_SECCOMP || option == PR_SET_NO_NEW_PRIVS) traits.may_have_filter = true;
  return REAL(prctl)(option, a, b, c, d);
}
