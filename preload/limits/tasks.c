#include "limits/tasks.h"

#include "common/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>

enum { MOST_THREADS = 1024, LOOKS = 9, LOOK_GAP_NS = 5000000 };

/* Reads a status file, whose lines are "Key:", blanks and a value. Calls take(line, data) with the
 * start of each. */
static void read_status(const char *path, void (*take)(const char *, long *), long *data) {
  char chunk[1024], line[48];
  size_t length = 0;
  long fd = SYS(open, path, O_RDONLY | O_CLOEXEC);
  for (long size; (size = SYS(read, fd, chunk, sizeof chunk)) > 0;) {
    for (long i = 0; i < size; i++) {
      if (chunk[i] != '\n') {
        if (length < sizeof line - 1) line[length++] = chunk[i];
        continue;
      }
      line[length] = 0;
      take(line, data);
      length = 0;
    }
  }
  SYS(close, fd);
}

static long number_in(const char *line) {
  long value = 0;
  for (; *line; line++)
    if (*line >= '0' && *line <= '9') value = value * 10 + *line - '0';
  return value;
}

static void add_resident(const char *line, long *kilobytes) {
  if (text_starts_with(line, "RssAnon:") || text_starts_with(line, "RssShmem:"))
    *kilobytes += number_in(line);
}

size_t tasks_resident_bytes(void) {
  long kilobytes = 0;
  read_status("/proc/thread-self/status", add_resident, &kilobytes);
  return (size_t)kilobytes << 10;
}

static void take_tracer(const char *line, long *tracer) {
  if (text_starts_with(line, "TracerPid:")) *tracer = number_in(line);
}

bool tasks_are_traced(void) {
  long tracer = 0;
  read_status("/proc/thread-self/status", take_tracer, &tracer);
  return tracer;
}

static struct task { long id, times_running; } tasks[MOST_THREADS];

/* The kernel lists threads by their age. */
static size_t list_tasks(void) {
  char buffer[1024] __attribute__((aligned(8)));
  size_t count = 0;
  long fd = SYS(open, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for (long size; (size = SYS(getdents64, fd, buffer, sizeof buffer)) > 0;) {
    for (long at = 0; at < size; at += ((const struct dirent64 *)(buffer + at))->d_reclen) {
      long id = text_to_number(((const struct dirent64 *)(buffer + at))->d_name);
      if (id > 0 && count < MOST_THREADS) tasks[count++] = (struct task){id, 0};
    }
  }
  SYS(close, fd);
  return count;
}

/* A thread that waits for a processor counts as running, so the machine's load does not matter. */
static void count_running(const char *line, long *times) {
  *times += text_starts_with(line, "State:\tR");
}

long tasks_find_busy(bool caller_is_busy) {
  long self = SYS(gettid, 0);
  size_t count = list_tasks();
  if (count <= 1) return caller_is_busy ? self : 0;
  for (int look = 0; look < LOOKS; look++) {
    SYS(nanosleep, &(struct timespec){.tv_nsec = LOOK_GAP_NS}, NULL);
    for (struct task *task = tasks; task < tasks + count; task++) {
      char path[48];
      struct text text = text_on(path, sizeof path);
      text_add(&text, "/proc/self/task/%ld/status", task->id);
      read_status(path, count_running, &task->times_running);
    }
  }
  for (const struct task *task = tasks; task < tasks + count; task++)
    if (task->id == self ? caller_is_busy : task->times_running > LOOKS / 2) return task->id;
  return 0;
}
