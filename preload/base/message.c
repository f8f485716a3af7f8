#include "base/message.h"

#include "base/campaign.h"
#include "base/sys.h"
#include "common/hash.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { LONGEST_LINE = 1536, LONGEST_LOG = 64 << 10 };

static struct message_history own_history, *history = &own_history;

void message_share_history(struct message_history *shared) { history = shared; }

enum novelty { LINE_NEW, LINE_REPEATED, LINE_ONE_TOO_MANY };

static enum novelty remember(const struct text *line) {
  uint64_t hash = hash_add(HASH_START, line->start, line->length) ?: 1;
  for (size_t i = 0; i < COUNT_OF(history->lines); i++) {
    uint64_t found = 0;
    if (__atomic_compare_exchange_n(&history->lines[i], &found, hash, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
      return LINE_NEW;
    if (found == hash) return LINE_REPEATED;
  }
  return LINE_ONE_TOO_MANY;
}

/* Whether the log lacks this line and has room for it. The history in memory cannot tell, since
 * restarted servers and executed programs write to the same log. */
static bool log_wants(long log, const struct text *line) {
  char chunk[512];
  size_t total = 0, column = 0;
  bool alike = true;
  for (long size; (size = SYS(read, log, chunk, sizeof chunk)) > 0; total += size) {
    for (long i = 0; i < size; i++) {
      alike = alike && column < line->length && chunk[i] == line->start[column];
      column++;
      if (chunk[i] != '\n') continue;
      if (alike) return false;
      alike = true;
      column = 0;
    }
  }
  return total < LONGEST_LOG;
}

static void add_to_log(const struct text *line) {
  long folder = SYS(open, campaign.instance, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  long log = SYS(openat, folder, "rettoken.log", O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  SYS(close, folder);
  if (log < 0) return;
  if (log_wants(log, line)) sys_write_all((int)log, line->start, line->length);
  SYS(close, log);
}

static bool stderr_is_discarded(void) {
  struct stat status;
  return SYS(fstat, 2, &status) != 0 ||
         (S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3)); /* /dev/null */
}

/* A copy of the descriptor is best, where the system allows one: it shares the fuzzer's position
 * in a file, so the fuzzer does not write over the line. */
static long open_fuzzers_stderr(void) {
  long handle = SYS(pidfd_open, campaign.fuzzer, 0), fd = SYS(pidfd_getfd, handle, 2, 0);
  SYS(close, handle);
  if (fd >= 0) return fd;
  char path[40];
  struct text text = text_on(path, sizeof path);
  text_add(&text, "/proc/%d/fd/2", campaign.fuzzer);
  return SYS(open, path, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
}

static void show_beside_fuzzer(const struct text *line) {
  struct pollfd out = {.fd = (int)open_fuzzers_stderr(), .events = POLLOUT};
  if (out.fd < 0) return;
  /* A pipe that is full or has no reader must not stop or kill a run. */
  if (SYS(poll, &out, 1, 0) == 1 && out.revents == POLLOUT)
    sys_write_all(out.fd, line->start, line->length);
  SYS(close, out.fd);
}

static void say(bool fatal, const char *format, va_list arguments) {
  char buffer[LONGEST_LINE];
  struct text line = text_on(buffer, sizeof buffer);
  text_add(&line, "rettoken: ");
  text_add_list(&line, format, arguments);
  /* A file's name may hold line breaks, or commands for a terminal. */
  for (size_t i = 0; i < line.length; i++)
    if ((unsigned char)buffer[i] < ' ') buffer[i] = '?';
  buffer[line.length++] = '\n';
  sys_write_all(2, buffer, line.length);
  if (!campaign.fuzzer && !campaign.instance[0]) return;
  enum novelty novelty = remember(&line);
  if (novelty == LINE_REPEATED || (novelty == LINE_ONE_TOO_MANY && !fatal)) return;
  add_to_log(&line);
  if (campaign.fuzzer && stderr_is_discarded()) show_beside_fuzzer(&line);
}

void message_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(false, format, arguments);
  va_end(arguments);
}

void sys_fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(true, format, arguments);
  va_end(arguments);
  for (;;) SYS(exit_group, 1);
}
