#include "base/sys.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

long sys_map_for_program(uintptr_t start, size_t size) {
  int error = errno;
  long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED_NOREPLACE : 0);
  long result = syscall(SYS_mmap, start, size, (long)(PROT_READ | PROT_WRITE), flags, -1L, 0L);
  if (result == -1) result = -errno;
  errno = error;
  return result;
}

void sys_populate(uintptr_t start, uintptr_t end) {
  SYS(madvise, start, end - start, MADV_POPULATE_WRITE);
}

/* This futex call reads the word, and fails with EFAULT if it cannot. It is told to wake and move
 * no waiters, so it has no other effect. */
bool sys_readable(uintptr_t address) {
  static uint32_t other;
  return SYS(futex, align_down(address, 4), FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &other, 0) != -EFAULT;
}

bool sys_write_all(int fd, const void *data, size_t size) {
  while (size) {
    long written = SYS(write, fd, data, size);
    if (written == -EINTR) continue;
    if (written <= 0) return false;
    data = (const char *)data + written;
    size -= written;
  }
  return true;
}

uint64_t sys_now(void) {
  struct timespec now;
  SYS(clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000UL + now.tv_nsec;
}
