/* Mutexes, condition variables, semaphores and the other objects that threads synchronise with.
 *
 * Each is checked before the call, since another thread may free it as soon as it is unlocked. */
#include "intercept/libc/ranges.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* Locks are taken often, so only an object's two ends are probed. One that is freed or that leaves
 * its block has poison at either. */
INLINE void check_ends(const volatile void *object, size_t size) {
  uintptr_t start = (uintptr_t)object;
  if (UNLIKELY(poison_map || marked(start) || marked(start + size - 1)))
    check_range((const void *)start, size, true);
}
#define uses(object) check_ends(object, sizeof *(object))

/* `parameters` and `arguments` are those after the object, each with a comma before it. */
#define CHECKED(next, name, type, parameters, arguments, ...)                                      \
  INTERCEPT(int, name, __typeof__(type) *object LIST parameters) {                                 \
    uses(object);                                                                                  \
    __VA_ARGS__;                                                                                   \
    return next(name)(object LIST arguments);                                                      \
  }
#define PLAIN(name, type) CHECKED(REAL, name, type, (), ())
#define WITH(name, type, parameters, arguments) CHECKED(REAL, name, type, parameters, arguments)
#define INIT(name, type) WITH(name, type, (, const void *attributes), (, attributes))
#define TIMED(name, type) WITH(name, type, (, const void *deadline), (, deadline))
#define CLOCKED(name, type)                                                                        \
  WITH(name, type, (, clockid_t clock, const void *deadline), (, clock, deadline))

INIT(pthread_mutex_init, pthread_mutex_t)
PLAIN(pthread_mutex_destroy, pthread_mutex_t)
PLAIN(pthread_mutex_lock, pthread_mutex_t)
PLAIN(pthread_mutex_trylock, pthread_mutex_t)
TIMED(pthread_mutex_timedlock, pthread_mutex_t)
CLOCKED(pthread_mutex_clocklock, pthread_mutex_t)
PLAIN(pthread_mutex_unlock, pthread_mutex_t)
PLAIN(pthread_mutex_consistent, pthread_mutex_t)

/* glibc keeps older versions of these, for another layout of the object. Before 2.36, dlsym finds
 * those when it is given RTLD_NEXT. */
#if __GLIBC_PREREQ(2, 36)
#define CURRENT REAL
#else
#define CURRENT(name)                                                                              \
  ({                                                                                               \
    static real_type_##name *current;                                                              \
    current ?: (current = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2"));                                \
  })
#endif
CHECKED(CURRENT, pthread_cond_init, pthread_cond_t, (, const void *attributes), (, attributes))
CHECKED(CURRENT, pthread_cond_destroy, pthread_cond_t, (), ())
CHECKED(CURRENT, pthread_cond_signal, pthread_cond_t, (), ())
CHECKED(CURRENT, pthread_cond_broadcast, pthread_cond_t, (), ())
CHECKED(CURRENT, pthread_cond_wait, pthread_cond_t, (, pthread_mutex_t *mutex), (, mutex),
        uses(mutex))
CHECKED(CURRENT, pthread_cond_timedwait, pthread_cond_t,
        (, pthread_mutex_t *mutex, const void *deadline), (, mutex, deadline), uses(mutex))
CHECKED(REAL, pthread_cond_clockwait, pthread_cond_t,
        (, pthread_mutex_t *mutex, clockid_t clock, const void *deadline),
        (, mutex, clock, deadline), uses(mutex))

INIT(pthread_rwlock_init, pthread_rwlock_t)
PLAIN(pthread_rwlock_destroy, pthread_rwlock_t)
PLAIN(pthread_rwlock_rdlock, pthread_rwlock_t)
PLAIN(pthread_rwlock_tryrdlock, pthread_rwlock_t)
TIMED(pthread_rwlock_timedrdlock, pthread_rwlock_t)
CLOCKED(pthread_rwlock_clockrdlock, pthread_rwlock_t)
PLAIN(pthread_rwlock_wrlock, pthread_rwlock_t)
PLAIN(pthread_rwlock_trywrlock, pthread_rwlock_t)
TIMED(pthread_rwlock_timedwrlock, pthread_rwlock_t)
CLOCKED(pthread_rwlock_clockwrlock, pthread_rwlock_t)
PLAIN(pthread_rwlock_unlock, pthread_rwlock_t)

WITH(pthread_spin_init, pthread_spinlock_t, (, int shared), (, shared))
PLAIN(pthread_spin_destroy, pthread_spinlock_t)
PLAIN(pthread_spin_lock, pthread_spinlock_t)
PLAIN(pthread_spin_trylock, pthread_spinlock_t)
PLAIN(pthread_spin_unlock, pthread_spinlock_t)

WITH(pthread_barrier_init, pthread_barrier_t, (, const void *attributes, unsigned count),
     (, attributes, count))
PLAIN(pthread_barrier_destroy, pthread_barrier_t)
PLAIN(pthread_barrier_wait, pthread_barrier_t)

WITH(pthread_once, pthread_once_t, (, void (*routine)(void)), (, routine))

WITH(sem_init, sem_t, (, int shared, unsigned value), (, shared, value))
PLAIN(sem_destroy, sem_t)
PLAIN(sem_post, sem_t)
PLAIN(sem_wait, sem_t)
PLAIN(sem_trywait, sem_t)
TIMED(sem_timedwait, sem_t)
CLOCKED(sem_clockwait, sem_t)
CHECKED(REAL, sem_getvalue, sem_t, (, int *value), (, value), uses(value))

/* C11's, which reach those above inside glibc. */
WITH(mtx_init, mtx_t, (, int kind), (, kind))
PLAIN(mtx_lock, mtx_t)
PLAIN(mtx_trylock, mtx_t)
TIMED(mtx_timedlock, mtx_t)
PLAIN(mtx_unlock, mtx_t)
PLAIN(cnd_init, cnd_t)
PLAIN(cnd_signal, cnd_t)
PLAIN(cnd_broadcast, cnd_t)
CHECKED(REAL, cnd_wait, cnd_t, (, mtx_t *mutex), (, mutex), uses(mutex))
CHECKED(REAL, cnd_timedwait, cnd_t, (, mtx_t *mutex, const void *deadline), (, mutex, deadline),
        uses(mutex))
