#include "util/child.h"

#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { OUTPUT_KEPT = 64 << 10, GRACE_MS = 2000 };

static int null_device, signals = -1;

static struct living {
  pid_t pid;
  int stop_signal;
} * living;
static size_t living_count;

uint64_t clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void child_init(void) {
  /* If a standard stream is closed, `open` returns its number. So this loop also points such
   * streams at /dev/null, and no later file can end up as one. */
  while (null_device >= 0 && null_device <= STDERR_FILENO)
    null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (null_device < 0) fail(STATUS_FAILED, "cannot open /dev/null: %s", strerror(errno));
  signal(SIGCHLD, SIG_DFL);
}

static void watch_signals(void) {
  if (signals >= 0) return;
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  sigaddset(&set, SIGINT);
  sigaddset(&set, SIGTERM);
  struct sigaction hangup;
  if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&set, SIGHUP);
  sigprocmask(SIG_BLOCK, &set, NULL);
  if ((signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)) < 0)
    fail(STATUS_FAILED, "cannot watch for signals: %s", strerror(errno));
}

/* Sets up the new child, and executes the program. Returns only if that fails. */
static void become(const struct launch *launch, const char *path, int stop_signal, pid_t parent) {
  setsid();
  prctl(PR_SET_PDEATHSIG, stop_signal);
  if (getppid() != parent) return;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const int streams[] = {launch->input, launch->output, launch->errors};
  for (int fd = 0; fd <= STDERR_FILENO; fd++) dup2(streams[fd] ? streams[fd] : null_device, fd);
  if (launch->prepare) launch->prepare(launch->context);
  if (launch->directory && chdir(launch->directory) != 0) return;
  signal(SIGINT, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  execv(path, (char *const *)launch->words);
}

pid_t child_start(const struct launch *launch) {
  watch_signals();
  const char *path = launch->path ? launch->path : launch->words[0];
  int stop_signal = launch->stop_signal ? launch->stop_signal : SIGKILL, complaints[2], error;
  pid_t parent = getpid(), child = pipe2(complaints, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) fail(STATUS_FAILED, "cannot start %s: %s", path, strerror(errno));
  if (child == 0) {
    become(launch, path, stop_signal, parent);
    error = errno;
    _exit(write(complaints[1], &error, sizeof error) < 0 ? STATUS_FAILED : STATUS_CANNOT_RUN);
  }
  close(complaints[1]);
  if (read(complaints[0], &error, sizeof error) == sizeof error)
    fail(STATUS_CANNOT_RUN, "cannot run %s: %s", path, strerror(error));
  close(complaints[0]);
  living = checked(reallocarray(living, living_count + 1, sizeof *living));
  living[living_count++] = (struct living){child, stop_signal};
  return child;
}

int child_kill(pid_t child) {
  int status = 0;
  kill(-child, SIGKILL);
  waitpid(child, &status, 0);
  for (size_t i = 0; i < living_count; i++)
    if (living[i].pid == child) living[i] = living[--living_count];
  return status;
}

bool child_ended(pid_t child, int *status) {
  /* Look without reaping. Until the child is reaped its group's id cannot be reused, so
   * `child_kill` can safely kill what is left of the group. */
  siginfo_t info = {0};
  if (waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || !info.si_pid) return false;
  *status = child_kill(child);
  return true;
}

int child_wait(struct pollfd *watched, size_t count, uint64_t deadline) {
  watch_signals();
  uint64_t now = clock_now(), patience = deadline > now ? deadline - now : 0;
  watched[count] = (struct pollfd){.fd = signals, .events = POLLIN};
  poll(watched, count + 1, patience < INT_MAX ? (int)patience : INT_MAX);
  int stop_signal = 0;
  for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;)
    if (info.ssi_signo != SIGCHLD) stop_signal = (int)info.ssi_signo;
  return stop_signal;
}

void child_quit_on(int stop_signal) {
  if (!stop_signal) return;
  for (size_t i = 0; i < living_count; i++) kill(-living[i].pid, living[i].stop_signal);
  uint64_t deadline = clock_now() + GRACE_MS;
  for (int status; living_count && clock_now() < deadline;)
    if (!child_ended(living->pid, &status)) child_wait(&(struct pollfd){0}, 0, deadline);
  while (living_count) child_kill(living->pid);
  if (isatty(STDERR_FILENO)) fputc('\n', stderr);
  exit(128 + stop_signal);
}

int child_run(struct launch launch, uint64_t limit, char **output) {
  const char *path = scratch_path("output");
  launch.output = launch.errors = file_create(path);
  pid_t child = child_start(&launch);
  close(launch.output);
  uint64_t deadline = clock_now() + limit;
  int status;
  while (!child_ended(child, &status)) {
    if (clock_now() >= deadline) kill(-child, SIGKILL);
    child_quit_on(child_wait(&(struct pollfd){0}, 0, deadline));
  }
  *output = checked(file_tail(path, OUTPUT_KEPT));
  return status;
}

char *child_describe(int status) {
  if (WIFEXITED(status)) return format("exit status %d", WEXITSTATUS(status));
  const char *name = sigabbrev_np(WTERMSIG(status));
  return name ? format("SIG%s", name) : format("SIG%d", WTERMSIG(status));
}
