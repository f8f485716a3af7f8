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
/* Frees a spin lock, or counts 1 in a semaphore or a barrier, without being reported itself. */
__attribute__((no_sanitize("address"), noipa)) static void set(char *byte) {
  if (!byte[0] && !byte[1] && !byte[2]) *byte = 1; /* a freed block must keep its tokens */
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

/* A call on an object of zeros, which is unlocked. A wait ends at once, at a deadline long past. */
#define ON(type, function, ...) sizeof(type), function((type *)p, ##__VA_ARGS__)
#define PAST (&(struct timespec){0})
#define MUTEX (&(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER)
#define CONDITION (&(pthread_cond_t)PTHREAD_COND_INITIALIZER)
/* A wait with this fails at once, since the thread does not hold it. */
#define UNOWNED (&(pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP)

ROW(ON(pthread_mutex_t, pthread_mutex_init, NULL))
ROW(ON(pthread_mutex_t, pthread_mutex_destroy))
ROW(ON(pthread_mutex_t, pthread_mutex_lock))
ROW(ON(pthread_mutex_t, pthread_mutex_trylock))
ROW(ON(pthread_mutex_t, pthread_mutex_timedlock, PAST))
ROW(ON(pthread_mutex_t, pthread_mutex_clocklock, CLOCK_REALTIME, PAST))
ROW(ON(pthread_mutex_t, pthread_mutex_unlock))
ROW(ON(pthread_mutex_t, pthread_mutex_consistent))
ROW(sizeof(pthread_mutex_t), pthread_cond_timedwait(CONDITION, (void *)p, PAST))
ROW(ON(pthread_cond_t, pthread_cond_init, NULL))
ROW(ON(pthread_cond_t, pthread_cond_destroy))
ROW(ON(pthread_cond_t, pthread_cond_signal))
ROW(ON(pthread_cond_t, pthread_cond_broadcast))
ROW(ON(pthread_cond_t, pthread_cond_wait, UNOWNED))
ROW(ON(pthread_cond_t, pthread_cond_timedwait, MUTEX, PAST))
ROW(ON(pthread_cond_t, pthread_cond_clockwait, MUTEX, CLOCK_REALTIME, PAST))
ROW(ON(pthread_rwlock_t, pthread_rwlock_init, NULL))
ROW(ON(pthread_rwlock_t, pthread_rwlock_destroy))
ROW(ON(pthread_rwlock_t, pthread_rwlock_rdlock))
ROW(ON(pthread_rwlock_t, pthread_rwlock_tryrdlock))
ROW(ON(pthread_rwlock_t, pthread_rwlock_timedrdlock, PAST))
ROW(ON(pthread_rwlock_t, pthread_rwlock_clockrdlock, CLOCK_REALTIME, PAST))
ROW(ON(pthread_rwlock_t, pthread_rwlock_wrlock))
ROW(ON(pthread_rwlock_t, pthread_rwlock_trywrlock))
ROW(ON(pthread_rwlock_t, pthread_rwlock_timedwrlock, PAST))
ROW(ON(pthread_rwlock_t, pthread_rwlock_clockwrlock, CLOCK_REALTIME, PAST))
ROW(ON(pthread_rwlock_t, pthread_rwlock_unlock))
ROW(ON(pthread_spinlock_t, pthread_spin_init, 0))
ROW(ON(pthread_spinlock_t, pthread_spin_destroy))
ROW(ON(pthread_spinlock_t, pthread_spin_trylock))
ROW(ON(pthread_spinlock_t, pthread_spin_unlock))
ROW(sizeof(pthread_spinlock_t), set(p); pthread_spin_lock((void *)p))
ROW(ON(pthread_barrier_t, pthread_barrier_init, NULL, 1))
ROW(sizeof(pthread_barrier_t), set(p + 8); pthread_barrier_wait((void *)p))
ROW(sizeof(pthread_barrier_t), set(p + 8); pthread_barrier_destroy((void *)p))
ROW(ON(pthread_once_t, pthread_once, nothing))
ROW(ON(sem_t, sem_init, 0, 1))
ROW(ON(sem_t, sem_destroy))
ROW(ON(sem_t, sem_post))
ROW(ON(sem_t, sem_trywait))
ROW(ON(sem_t, sem_timedwait, PAST))
ROW(ON(sem_t, sem_clockwait, CLOCK_REALTIME, PAST))
ROW(ON(sem_t, sem_getvalue, &(int){0}))
ROW(sizeof(sem_t), set(p); sem_wait((void *)p))
ROW(ON(mtx_t, mtx_init, mtx_plain))
ROW(ON(mtx_t, mtx_lock))
ROW(ON(mtx_t, mtx_trylock))
ROW(ON(mtx_t, mtx_timedlock, PAST))
ROW(ON(mtx_t, mtx_unlock))
ROW(ON(cnd_t, cnd_init))
ROW(ON(cnd_t, cnd_signal))
ROW(ON(cnd_t, cnd_broadcast))
ROW(ON(cnd_t, cnd_wait, (mtx_t *)UNOWNED))
ROW(ON(cnd_t, cnd_timedwait, (mtx_t *)MUTEX, PAST))
