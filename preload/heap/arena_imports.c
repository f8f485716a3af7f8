/* What jemalloc gets in the place of the system calls with which it looks around as it starts. It
 * starts late, when the program may have shut itself in a sandbox that refuses them. jemalloc.syms
 * sends them here. */
#include "base/sys.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

/* For /etc/malloc.conf, which is meant for the program's own jemalloc. */
long arena_readlink(void);
long arena_readlink(void) {
  errno = ENOENT;
  return -1;
}

/* It reads the kernel's settings for overcommit and huge pages. "0" is the default of the first,
 * and means of the second that there are none. It writes only to complain. */
long arena_syscall(long number, long fd, char *buffer, size_t size);
long arena_syscall(long number, long fd, char *buffer, size_t size) {
  if (number == SYS_write) return SYS(write, fd, buffer, size);
  if (number != SYS_read || !size) return 0;
  *buffer = '0';
  return 1;
}

/* The number of processors only decides whether its locks spin before they sleep. */
enum { PROCESSORS = 2 };

long arena_sysconf(int name);
long arena_sysconf(int name) { return name == _SC_PAGESIZE ? (long)PAGE_BYTES : PROCESSORS; }

int arena_getaffinity(int process, size_t size, cpu_set_t *set);
int arena_getaffinity(int process, size_t size, cpu_set_t *set) {
  (void)process;
  CPU_ZERO_S(size, set);
  for (int i = 0; i < PROCESSORS; i++) CPU_SET_S(i, size, set);
  return 0;
}
