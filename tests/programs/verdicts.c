/* Fails in the way that its input names. The first byte chooses the error, and the second what the
 * program does to hide it. */
#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile int sink, zero;
static int *volatile nowhere;

APART static void overflow(void) {
  char *volatile block = malloc(8);
  sink = block[8]; // overflow
}

APART static void wild_store(void) {
  *nowhere = 1; // wild
}

APART static void check_first(void) { assert(zero); }
APART static void check_second(void) { assert(zero > 1); }

APART static int descend(int depth) {
  volatile char frame[200] = {0};
  return depth == INT_MAX ? 0 : descend(depth + 1) + frame[0];
}

APART static void add_too_much(void) {
  sink = INT_MAX - zero + !zero; // undefined
}

static void fail(char error) {
  switch (error) {
  case 'h': overflow(); break;
  case 's': wild_store(); break;
  case 'a': check_first(); break;
  case 'b': check_second(); break;
  case 'f': sink = (sink + 7) / zero; break;
  case 'i': __builtin_trap();
  case 't': __asm__ volatile("int3"); break;
  case 'r': sink = descend(0); break;
  case 'j': ((void (*)(void))(long)(4096 + getpid() % 4096))(); break;
  case 'u': add_too_much(); break;
  default: break;
  }
}

static void leave(void) { exit(0); }
static void leave_at_once(void) { _exit(0); }
static void leave_quickly(void) { quick_exit(0); }
static void leave_unseen(void) { syscall(SYS_exit_group, 0); }
static void become_true(void) { execlp("true", "true", NULL); }
static void leave_on_signal(int number) { (void)number, _exit(7); }
static void signal_self(void) { raise(SIGUSR1); }

static sigjmp_buf safety;
static void jump_back(void) { siglongjmp(safety, 1); }

static void default_and_again(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static volatile int dying;
static void linger(void) {
  dying = 1;
  for (;;) pause();
}
static void *leave_first(void *unused) {
  while (!dying) usleep(100);
  exit(0);
  return unused;
}

static void clog_stderr(void) {
  int ends[2];
  if (pipe(ends) || fcntl(ends[1], F_SETFL, O_NONBLOCK)) exit(3);
  while (write(ends[1], "", 1) == 1) continue;
  fcntl(ends[1], F_SETFL, 0);
  dup2(ends[1], 2);
}

/* Goes on in a child once the next run has begun, and lets that run end only after the child. */
static void outlive_run(void) {
  if (mkfifo("meeting", 0600)) exit(3);
  if (fork() != 0) exit(0);
  open("meeting", O_WRONLY);
}

static void meet_survivor(void) {
  if (read(open("meeting", O_RDONLY), &(char){0}, 1) != 0) exit(3);
}

static void prepare(char trick, const char *input) {
  sigset_t all;
  sigfillset(&all);
  switch (trick) {
  case 'H':
    signal(SIGABRT, leave_on_signal);
    signal(SIGSEGV, leave_on_signal);
    break;
  case 'R': signal(SIGABRT, default_and_again); break;
  case 'B': sigprocmask(SIG_BLOCK, &all, NULL); break;
  case 'I': signal(SIGABRT, SIG_IGN); break;
  case 'E': __sanitizer_set_death_callback(leave); break;
  case 'X': __sanitizer_set_death_callback(leave_at_once); break;
  case 'Q': __sanitizer_set_death_callback(leave_quickly); break;
  case 'U': __sanitizer_set_death_callback(leave_unseen); break;
  case 'P': __sanitizer_set_death_callback(become_true); break;
  case 'L': __sanitizer_set_death_callback(linger); break;
  case 'F': clog_stderr(); break;
  case 'J': __sanitizer_set_death_callback(jump_back); break;
  case 'V':
    signal(SIGSEGV, leave_on_signal);
    __sanitizer_set_death_callback(wild_store);
    break;
  case 'S':
    signal(SIGUSR1, leave_on_signal);
    __sanitizer_set_death_callback(signal_self);
    break;
  case 'T':
    __sanitizer_set_death_callback(linger);
    pthread_create(&(pthread_t){0}, NULL, leave_first, NULL);
    break;
  case 'M': /* makes a mess of its input, its folder and its descriptors */
    if (truncate(input, 1) || unlink(input) || chdir("/")) exit(3);
    close(1), close(2);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){8, 8});
    while (open("/dev/null", O_RDONLY) >= 0) continue;
    break;
  case 'O': outlive_run(); break;
  case 'W': meet_survivor(); break;
  case 'G': /* the error is a grandchild's */
    if (fork() > 0) exit(wait(NULL) < 0);
    __attribute__((fallthrough));
  case 'C': /* the error is a child's */
    if (fork() > 0) exit(wait(NULL) < 0);
    break;
  default: break;
  }
}

int main(int argc, char **argv) {
  char input[2] = {0};
  if (getenv("FAIL_EARLY")) overflow();
  FILE *file = fopen(argv[argc - 1], "rb");
  if (!file || !fread(input, 1, sizeof input, file)) return 2;
  prepare(input[1], argv[argc - 1]);
  if (!sigsetjmp(safety, 1)) fail(input[0]);
  return 0;
}
