// scripted_reads TRACE [FILE]: makes the calls that its input chooses, three bytes each, on that
// input, on files of the system's and on stdout. Their results go to TRACE through shared memory,
// since a call that wrote them would end the runner's shortcuts.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

enum { TRACE_WORDS = 4096, SCRIPT_BYTES = 120 };
#define PICK(list, n) list[(n) % (sizeof list / sizeof *list)]

static long *trace;
static const char *input;
static struct stat first; // of the input
static char global[300];

static long note(long result) {
  trace[++trace[0]] = result < 0 ? -errno : result;
  return result;
}

static void note_bytes(const char *bytes, long size) {
  unsigned hash = 0;
  for (long i = 0; i < size; i++) hash = hash * 31 + bytes[i];
  note(hash);
}

static void note_status(long result, const struct stat *status) {
  if (note(result) != 0) return;
  note(status->st_size), note(status->st_mode), note(status->st_rdev), note(status->st_blksize);
  if (status->st_ino != first.st_ino || status->st_dev != first.st_dev) return;
  note(!memcmp(&status->st_mtim, &first.st_mtim, sizeof first.st_mtim));
  note(!memcmp(&status->st_ctim, &first.st_ctim, sizeof first.st_ctim));
}

static void on_signal(int number) { note(number); }

static void exchange_action(int number, unsigned choice) {
  const int flags[] = {0, SA_RESTART, SA_NODEFER | SA_RESETHAND, SA_INTERRUPT};
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = PICK(flags, choice)}, old;
  if (choice & 4) sigfillset(&action.sa_mask);
  note(sigaction(number, choice & 8 ? NULL : &action, &old));
  note(old.sa_handler == on_signal), note((unsigned)old.sa_flags);
  note_bytes((char *)&old.sa_mask, 8);
}

// The rare ones make the kernel catch up.
static void rare_call(int fd, const char *path, unsigned choice) {
  static char pages[2 * 4096] __attribute__((aligned(4096)));
  char text[16];
  int pair[2];
  switch (choice % 13) {
  case 0: note(dup(fd)); break;
  case 1: note(fcntl(fd, F_GETFL)), note(fcntl(fd, F_GETFD)); break;
  case 2: note(pipe(pair)), note(pair[0]), close(pair[0]), close(pair[1]); break;
  case 3: note(syscall(SYS_read, fd, "read-only", 5)); break;
  case 4: note(syscall(SYS_fstat, fd, NULL)), note(syscall(SYS_open, 8, O_RDONLY)); break;
  case 5:
    CHECK(mprotect(pages + 4096, 4096, PROT_NONE) == 0);
    note(syscall(SYS_read, fd, pages + 4096, 9));
    break;
  case 6: {
    char *mapped = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
    note(mapped == MAP_FAILED ? -1 : (unsigned char)*mapped);
    break;
  }
  case 7: note_bytes(text, note(readv(fd, &(struct iovec){text, sizeof text}, 1))); break;
  case 8: note(open("/proc/self/fd/3", O_RDONLY)); break;
  case 9: note(lseek(fd, 1, SEEK_HOLE)); break;
  case 10: note(open(path, O_RDONLY | O_DIRECTORY)); break;
  case 11: note(setsid() > 0); break;
  case 12: note(raise(SIGWINCH)), note(raise(SIGCHLD)); break;
  }
}

static void call(const unsigned char *step, char *block) {
  const char *paths[] = {input,   input, "/etc/passwd",        "/etc/os-release", "/etc/no/such",
                         "/etc/", input, "/usr/share/no-such", "/etc/passwd/x",   "/etc/group"};
  const int flags[] = {0, O_CLOEXEC, O_NONBLOCK, O_NOFOLLOW}, fds[] = {3, 3, 3, 4, 4, 5, 0, 1};
  char local[300], *buffers[] = {local, global, block}, *buffer = PICK(buffers, step[2]);
  const char *path = PICK(paths, step[1]);
  int fd = PICK(fds, step[1]);
  struct stat status;
  switch (step[0] % 17) {
  case 0:
  case 1:
  case 2: note(open(path, O_RDONLY | PICK(flags, step[2]))); break;
  case 3:
  case 4: note_bytes(buffer, note(read(fd, buffer, step[2]))); break;
  case 5: note_bytes(buffer, note(pread(fd, buffer, step[2], step[1] - 8))); break;
  case 6: note(lseek(fd, (signed char)step[2], step[1] / 8 % 3)); break;
  case 7: note(close(fd)); break;
  case 8: note_status(fstat(fd, &status), &status); break;
  case 9: note_status(stat(path, &status), &status); break;
  case 10: note_status(lstat(path, &status), &status); break;
  case 11: note(access(path, F_OK)); break;
  case 12: note(tcgetattr(fd, &(struct termios){0})); break;
  case 13: note(write(STDERR_FILENO, global, step[2])); break;
  case 14: note(writev(STDERR_FILENO, (struct iovec[]){{global, 3}, {global, step[2]}}, 2)); break;
  case 16: exchange_action(step[1] % 2 ? SIGWINCH : SIGCHLD, step[2]); break;
  case 15: rare_call(fd, path, step[2]); break;
  }
}

int main(int argc, char **argv) {
  int fd = open(argv[1], O_RDWR | O_CREAT, 0600);
  CHECK(ftruncate(fd, TRACE_WORDS * sizeof *trace) == 0);
  trace = mmap(NULL, TRACE_WORDS * sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  __AFL_INIT();
  memset(trace, 0, TRACE_WORDS * sizeof *trace);
  input = argc > 2 ? argv[2] : "/dev/stdin";
  fd = argc > 2 ? open(input, O_RDONLY) : STDIN_FILENO;
  unsigned char script[SCRIPT_BYTES];
  long size = note(read(fd, script, sizeof script));
  CHECK(fstat(fd, &first) == 0);
  char *block = malloc(300);
  for (long at = 0; at + 3 <= size; at += 3) call(script + at, block);
  return 0;
}
