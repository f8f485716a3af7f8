#define _GNU_SOURCE
#include "rows.h"
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <threads.h>

/* The reading end of a socket that holds 10 bytes. */
static int ten_bytes(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || write(ends[1], "0123456789", 10) != 10) abort();
  return ends[0];
}
static void nothing(void) {}
#define RETURNS(wanted, ...)                                                                       \
  if (syscall(__VA_ARGS__) != (wanted)) abort()
#define LIST(size) (&(struct iovec){p, size})
#define MESSAGE(size) (&(struct msghdr){.msg_iov = LIST(size), .msg_iovlen = 1})

ROW(24, RETURNS(24, SYS_getrandom, p, 24, 0))
ROW(10, RETURNS(10, SYS_read, ten_bytes(), p, 1000))
ROW(10, RETURNS(10, SYS_readv, ten_bytes(), LIST(1000), 1))
ROW(10, RETURNS(10, SYS_recvfrom, ten_bytes(), p, 1000, 0, NULL, NULL))
ROW(10, RETURNS(10, SYS_recvmsg, ten_bytes(), MESSAGE(1000), 0))
ROW(7, RETURNS(7, SYS_write, ten_bytes(), p, 7))
ROW(7, RETURNS(7, SYS_writev, ten_bytes(), LIST(7), 1))
ROW(7, RETURNS(7, SYS_sendmsg, ten_bytes(), MESSAGE(7), 0))
ROW(2, RETURNS(0, SYS_getsockname, ten_bytes(), p, &(socklen_t){100}))
ROW(2, if (chdir("/")) abort(); RETURNS(2, SYS_getcwd, p, 1000); if (*p != '/') abort())
ROW(48, mkdir("empty", 0700); RETURNS(48, SYS_getdents64, open("empty", O_RDONLY), p, 1000))
ROW(1, RETURNS(-1, SYS_openat, AT_FDCWD, p, O_RDONLY))
ROW(sizeof(struct stat), RETURNS(0, SYS_fstat, 0, p))
ROW(16, RETURNS(0, SYS_clock_gettime, CLOCK_REALTIME, p))
ROW(4, RETURNS(-1, SYS_futex, p, FUTEX_WAIT_PRIVATE, 1, NULL))
ROW(0, RETURNS(0, SYS_futex, p, FUTEX_WAKE_PRIVATE, 1); RETURNS(1, SYS_write, ten_bytes(), p, 1))
ROW(0, RETURNS(-1, SYS_fstat, 0, 8L); RETURNS(-1, SYS_open, 8L, 0); RETURNS(-1, 100000))
ROW(0, RETURNS(getpid(), SYS_getpid); RETURNS(0, SYS_read, open("/dev/null", O_RDONLY), p, 9))

ROW(sizeof(pthread_mutex_t), pthread_mutex_init((void *)p, NULL))
ROW(sizeof(pthread_mutex_t), pthread_mutex_lock((void *)p))
ROW(sizeof(pthread_mutex_t), pthread_mutex_unlock((void *)p))
ROW(sizeof(pthread_mutex_t), pthread_cond_timedwait(&(pthread_cond_t)PTHREAD_COND_INITIALIZER,
                                                    (void *)p, &(struct timespec){0}))
ROW(sizeof(pthread_cond_t), pthread_cond_signal((void *)p))
ROW(sizeof(pthread_rwlock_t), pthread_rwlock_rdlock((void *)p))
ROW(sizeof(pthread_spinlock_t), pthread_spin_unlock((void *)p))
ROW(sizeof(pthread_barrier_t), pthread_barrier_init((void *)p, NULL, 1))
ROW(sizeof(pthread_once_t), pthread_once((void *)p, nothing))
ROW(sizeof(sem_t), sem_post((void *)p))
ROW(sizeof(mtx_t), mtx_lock((void *)p))
