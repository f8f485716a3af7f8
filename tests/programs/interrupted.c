// interrupted FILE: system calls that end in unusual ways. The input names one. Each returns 0 if
// all went as the kernel and libc promise.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static int ends[2];
static sigjmp_buf back;
static volatile int seen;

static long block_until(void (*handler)(int), int flags) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
  return read(ends[0], &(char){0}, 1);
}

static void note(int number) { seen = number; }
static void feed(int number) { write(ends[1], &number, 1); }
static void jump(int number) { siglongjmp(back, number); }
static void leave(int number) { _exit(number != SIGALRM); }

static int fails(void) { return block_until(note, 0) != -1 || errno != EINTR; }
static int restarts(void) { return block_until(feed, SA_RESTART) != 1; }
static int jumps(void) { return sigsetjmp(back, 1) ? 0 : block_until(jump, 0) || 1; }
static int exits(void) { return block_until(leave, 0) || 1; }

static void clean_up(void *unused) { seen = !unused; }

static void *block(void *unused) {
  pthread_cleanup_push(clean_up, NULL);
  read(ends[0], &(char){0}, 1);
  pthread_cleanup_pop(0);
  return unused;
}

static int cancelled(void) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, block, NULL);
  usleep(2000);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  return result != PTHREAD_CANCELED || !seen;
}

static void *churn(void *unused) {
  for (int i = 0; i < 50; i++) free(malloc(100000)), close(dup(ends[0]));
  return unused;
}

static int many_threads(void) {
  pthread_t threads[8];
  for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, churn, NULL);
  for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
  return dup(0) != ends[1] + 1;
}

static void *exit_process(void *unused) { exit(!!unused); }

static int thread_exits_process(void) {
  pthread_create(&(pthread_t){0}, NULL, exit_process, NULL);
  return pause();
}

static int main_thread_ends_first(void) {
  pthread_create(&(pthread_t){0}, NULL, churn, NULL);
  pthread_exit(NULL);
}

static int executes(void) { return execlp("true", "true", NULL); }

static int spawns(void) {
  int child, status;
  return posix_spawnp(&child, "false", NULL, NULL, (char *[]){"false", NULL}, environ) ||
         waitpid(child, &status, 0) != child || WEXITSTATUS(status) != 1;
}

static int sandboxed(void) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpgid, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  signal(SIGSYS, note);
  if (getpgid(0) < 0 || seen || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}))
    return 1;
  getpgid(0);
  return seen != SIGSYS;
}

static void write_from_coroutine(void) { seen = (int)syscall(SYS_write, ends[1], "x", 1); }

static int on_small_stack(void) {
  ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){malloc(16 << 10), 0, 16 << 10};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, write_from_coroutine, 0);
  swapcontext(&caller, &coroutine);
  return seen != 1;
}

static int bad_pointers(void) {
  return syscall(SYS_rt_sigaction, SIGUSR1, 8, 0, 8) != -1 || errno != EFAULT ||
         syscall(SYS_rt_sigprocmask, SIG_BLOCK, 8, 0, 8) != -1 || errno != EFAULT ||
         syscall(SYS_openat, -100, 8, 1) != -1 || errno != EFAULT || syscall(100000) != -1 ||
         errno != ENOSYS;
}

int main(int argc, char **argv) {
  char name[32] = "";
  FILE *input = fopen(argv[argc - 1], "rb");
  fgets(name, sizeof name, input);
  fclose(input);
  pipe(ends);
#define CASE(function)                                                                             \
  if (strcmp(name, #function) == 0) return function();
  CASE(fails)
  CASE(restarts)
  CASE(jumps)
  CASE(exits)
  CASE(cancelled)
  CASE(many_threads)
  CASE(thread_exits_process)
  CASE(main_thread_ends_first)
  CASE(executes)
  CASE(spawns)
  CASE(sandboxed)
  CASE(on_small_stack)
  CASE(bad_pointers)
  return 2;
}
