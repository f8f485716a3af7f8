// interface NAME: uses the allocator's interfaces, threads, and a sandbox of its own.
#include "../cases/cases.h"
#include <jemalloc/jemalloc.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

typedef const volatile void *block;
int __sanitizer_install_malloc_and_free_hooks(void (*)(block, size_t), void (*)(block));
size_t __sanitizer_get_allocated_size(block), __sanitizer_get_current_allocated_bytes(void),
    __sanitizer_get_heap_size(void);

static volatile long balance;
static void on_malloc(block start, size_t size) { balance += size; }
static void on_free(block start) { balance -= __sanitizer_get_allocated_size(start); }

static void hooks(void) {
  char *early = hide(malloc(1 << 20));
  size_t before = __sanitizer_get_current_allocated_bytes();
  CHECK(before >= 1 << 20 && before <= __sanitizer_get_heap_size());
  CHECK(!__sanitizer_install_malloc_and_free_hooks(on_malloc, NULL));
  CHECK(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free) == 1);
  char *text = hide(realloc(hide(calloc(3, 5)), 100));
  CHECK(balance == 100 && __sanitizer_get_current_allocated_bytes() == before + 100);
  free(text), free(early);
  CHECK(balance == -(1 << 20) && __sanitizer_get_current_allocated_bytes() == before - (1 << 20));
}

static void with_jemalloc(long index) {
  char *bytes = hide(mallocx(nallocx(100, 0), MALLOCX_ALIGN(256) | MALLOCX_ZERO));
  CHECK((uintptr_t)bytes % 256 == 0 && !bytes[99] && xallocx(bytes, 200, 0, 0) == 100);
  bytes[99] = 7;
  bytes = hide(rallocx(bytes, 200, MALLOCX_ZERO));
  CHECK(bytes[99] == 7 && !bytes[index] && sallocx(bytes, 0) == 200);
  sdallocx(bytes, 200, 0);
}

static pthread_t thread;
static void *overflow(void *start) { return fill(start, 9), NULL; }
static void *start_another(void *unused) {
  pthread_t inner;
  pthread_create(&inner, NULL, overflow, malloc(8)); // inner
  return (void *)(long)pthread_join(inner, NULL);
}

static void *work(void *unused) {
  char local[32];
  fill(local, sizeof local);
  for (int i = 0; i < 3000; i++) free(hide(malloc(i % 100 ? 5000 : 5 << 20)));
  pthread_exit(NULL);
}

#define ALLOW(call)                                                                                \
  BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)
// Allows what glibc's malloc and threads need.
static void confine(void) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                ALLOW(write),
                                ALLOW(brk),
                                ALLOW(mmap),
                                ALLOW(munmap),
                                ALLOW(mprotect),
                                ALLOW(madvise),
                                ALLOW(futex),
                                ALLOW(getrandom),
                                ALLOW(exit_group),
                                ALLOW(exit),
                                ALLOW(clone),
                                ALLOW(clone3),
                                ALLOW(rseq),
                                ALLOW(set_robust_list),
                                ALLOW(rt_sigprocmask),
                                ALLOW(rt_sigaction),
                                BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
        !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

// The first pthread_exit loads a library.
static void *leave(void *unused) { pthread_exit(NULL); }

int main(int argc, char **argv) {
#define ON(name) if (!strcmp(argv[1], name))
  ON("hooks") hooks();
  ON("jemalloc") with_jemalloc(atol(argv[2]));
  ON("threads") pthread_create(&thread, NULL, start_another, NULL); // outer
  ON("confined") {
    pthread_create(&thread, NULL, leave, NULL), pthread_join(thread, NULL);
    confine();
    pthread_create(&thread, NULL, work, NULL);
  }
  ON("confined-error") confine(), overflow(malloc(8));
  return thread ? pthread_join(thread, NULL) : 0;
}
