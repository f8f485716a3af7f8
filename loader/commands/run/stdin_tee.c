#include "commands/run/stdin_tee.h"

#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_all(int fd, const char *bytes, size_t size) {
  for (ssize_t sent; size; bytes += sent, size -= sent)
    if ((sent = write(fd, bytes, size)) < 0) return false;
  return true;
}

/* `record` is -1 if there is none. It is written first, so it has all that the reader saw. */
static _Noreturn void pass_on(int from, int to, int record) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  char buffer[1 << 16];
  while (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1) > 0) {
    ssize_t size = read(from, buffer, sizeof buffer);
    if (size <= 0) break;
    if (record >= 0 && !write_all(record, buffer, size)) {
      note("cannot record the standard input: %s; set TMPDIR", strerror(errno));
      record = -1;
    }
    if (!write_all(to, buffer, size)) break;
  }
  _exit(0);
}

int stdin_tee_begin(struct stdin_tee *tee) {
  bool first = !tee->runs++;
  if (first) tee->start = isatty(STDIN_FILENO) ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (tee->start >= 0) {
    lseek(STDIN_FILENO, tee->start, SEEK_SET);
    int copy = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0) fail(STATUS_FAILED, "cannot pass on the standard input: %s", strerror(errno));
    return copy;
  }
  if (first) tee->record = scratch_file();
  lseek(tee->record, 0, SEEK_SET);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || (tee->copier = fork()) < 0)
    fail(STATUS_FAILED, "cannot pass on the standard input: %s", strerror(errno));
  if (!tee->copier) {
    close(ends[0]);
    pass_on(first ? STDIN_FILENO : tee->record, ends[1], first ? tee->record : -1);
  }
  close(ends[1]);
  return ends[0];
}

void stdin_tee_end(struct stdin_tee *tee) {
  if (!tee->copier) return;
  kill(tee->copier, SIGKILL);
  waitpid(tee->copier, NULL, 0);
  tee->copier = 0;
}
