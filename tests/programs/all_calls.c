// all_calls FILE: makes the system calls of state.def in turn, up to the one that the input names,
// or all of them. It prints the state of the process that it has found, each call that fails, and
// the state that it leaves. Its files lie in the folder `work`, which it first clears.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/capability.h>
#include <linux/futex.h>
#include <linux/openat2.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

// For the numbers of the newest calls.
#define SYSCALL(...)
#include "../../preload/executor/syscalls/table.def"

enum { PAGE = 4096, HERE = AT_FDCWD };

// What the rows pass on to each other.
static int file, folder, copy, ends[2], more_ends[2], pair[2], listener, client, poller, timer_file,
    watcher, watched, timer, segment = -1, semaphores = -1, queue = -1;
static char *pages, *attached;
static _Alignas(16) char out[4096], signal_stack[1 << 16]; // `out` takes whatever a call writes
static struct iovec one_byte = {out, 1};
static struct mmsghdr message = {{.msg_iov = &one_byte, .msg_iovlen = 1}};
static const struct sockaddr_un address = {AF_UNIX, "socket"};
static const struct timespec no_time;
static const struct itimerspec much_later = {.it_value = {1000}};
static const uint64_t no_signals, user_signal = 1 << (SIGUSR1 - 1);
static siginfo_t queued = {.si_code = SI_QUEUE};

static void ignore(int number) {}
static long fails(int error, long result) { return result < 0 && errno == error ? 0 : -1; }

static long pause_briefly(void) {
  signal(SIGALRM, ignore);
  ualarm(500, 2000);
  long result = fails(EINTR, syscall(SYS_pause));
  ualarm(0, 0);
  return result;
}

// Makes a call in a thread of its own, whose settings end with it.
static void *make_call(void *words) {
  long *call = words;
  return (void *)(syscall(call[0], call[1], call[2], call[3], call[4]) < 0 ? (long)errno : 0);
}
static long in_thread(long call[5]) {
  pthread_t maker;
  void *error;
  pthread_create(&maker, NULL, make_call, call);
  pthread_join(maker, &error);
  return (errno = (long)error) ? -1 : 0;
}

// libc makes several calls to start and end a thread.
static long run_thread(void) { return in_thread((long[5]){SYS_gettid}); }

static cpu_set_t *this_core(void) {
  static cpu_set_t cores;
  CPU_SET(sched_getcpu(), &cores);
  return &cores;
}

static void make_calls(const char *last) {
#define make(...) syscall(number, ##__VA_ARGS__)
#define make_in_thread(...) in_thread((long[5]){number, __VA_ARGS__})
#define STATE(...)
#define UNDONE(...)
#define CALL(name, ...)                                                                            \
  {                                                                                                \
    const long number = SYS_##name;                                                                \
    if ((long)(__VA_ARGS__) < 0) printf("failed: %s %s\n", #name, strerrorname_np(errno));         \
    if (strcmp(last, #name) == 0) return;                                                          \
  }
#include "state.def"
}

static void show_lines(const char *label, const char *path, const char *word) {
  char line[512];
  int count = 0;
  FILE *lines = fopen(path, "r");
  while (lines && fgets(line, sizeof line, lines)) count += strstr(line, word) != NULL;
  printf(" %s=%d", label, count);
  if (lines) fclose(lines);
}

static void show_state(const char *when) {
  printf("%s: descriptors=", when);
  for (int fd = 0; fd < 256; fd++)
    if (fcntl(fd, F_GETFD) >= 0) printf("%d/%x/%x,", fd, fcntl(fd, F_GETFD), fcntl(fd, F_GETFL));
  mode_t mask = umask(0);
  umask(mask);
  prctl(PR_GET_NAME, out);
  printf(" umask=%o name=%s dumpable=%d", mask, out, prctl(PR_GET_DUMPABLE));
  printf(" folder=%s limits=", getcwd(out, sizeof out));
  struct rlimit limit;
  for (int resource = 0; getrlimit(resource, &limit) == 0; resource++)
    printf("%lx/%lx,", limit.rlim_cur, limit.rlim_max);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  printf(" cores=%d priority=%d", CPU_COUNT(&cores), getpriority(PRIO_PROCESS, 0));
  struct sigaction action;
  sigset_t blocked, pending;
  stack_t stack;
  struct itimerval real, profile;
  sigaction(SIGUSR1, NULL, &action), sigprocmask(SIG_BLOCK, NULL, &blocked), sigpending(&pending);
  sigaltstack(NULL, &stack), getitimer(ITIMER_REAL, &real), getitimer(ITIMER_PROF, &profile);
  printf(" handler=%d blocked=%lx pending=%lx signal_stack=%d alarm=%d profile=%d",
         action.sa_handler == ignore, *(long *)&blocked, *(long *)&pending,
         stack.ss_sp == signal_stack, !!real.it_value.tv_sec, !!profile.it_value.tv_sec);
  show_lines("timers", "/proc/self/timers", "ClockID");
  show_lines("segments", "/proc/self/maps", "SYSV");
  show_lines("mapped", "/proc/self/maps", "work/f");
  show_lines("unlocked", "/proc/self/status", "VmLck:\t       0");
  puts("");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  return remove(path);
}

int main(int argc, char **argv) {
  char last[64] = "";
  int input = open(argv[1], O_RDONLY);
  if (read(input, last, sizeof last - 1) < 0 || close(input) != 0) return 1;
  show_state("found");
  nftw("work", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  make_calls(last);
  show_state("left");
  // These would outlast the test.
  shmctl(segment, IPC_RMID, NULL), semctl(semaphores, 0, IPC_RMID), msgctl(queue, IPC_RMID, NULL);
  return 0;
}
