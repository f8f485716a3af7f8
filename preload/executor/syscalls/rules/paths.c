/* Calls that name a file. What a run does to files stays done, as it would after a forked run. */
#include "executor/syscalls/rules/descriptors.h"
#include "executor/syscalls/run.h"
#include "server/input.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* The start-up may look at any file but the input. */
static bool is_safe_in_start_up(long folder, long path) {
  if (!sys_readable(path)) return false;
  if (!*(const char *)path) return !start_up_must_not_see(folder);
  return !input_may_be((int)folder, (const char *)path);
}

static long ask_in_start_up(struct call *call) {
  return is_safe_in_start_up(AT_FDCWD, call->argument[0]) ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_ask_path = {.in_start_up = ask_in_start_up, .in_run = call_make};

static long ask_at_in_start_up(struct call *call) {
  return is_safe_in_start_up(call->argument[0], call->argument[1]) ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_ask_path_at = {.in_start_up = ask_at_in_start_up, .in_run = call_make};

struct opening {
  long folder, path;
  bool for_writing;
};

static struct opening opening_of(const struct call *call) {
  const long *a = call->argument, writing = O_ACCMODE | O_CREAT | O_TRUNC;
  if (call->number == SYS_openat) return (struct opening){a[0], a[1], a[2] & writing};
  return (struct opening){AT_FDCWD, a[0], call->number == SYS_creat || (a[1] & writing)};
}

/* Only files and folders that say the same to every process, and only for reading. */
static long open_in_start_up(struct call *call) {
  struct opening opening = opening_of(call);
  struct stat status;
  struct statfs system;
  if (opening.for_writing || !is_safe_in_start_up(opening.folder, opening.path) ||
      (SYS(newfstatat, opening.folder, opening.path, &status, 0) == 0 && !S_ISREG(status.st_mode) &&
       !S_ISDIR(status.st_mode)))
    return CALL_REFUSED;
  long fd = call_make(call);
  if (fd < 0) return fd;
  if (fd >= MOST_OPENED_IN_START_UP || SYS(fstatfs, fd, &system) != 0 ||
      system.f_type == PROC_SUPER_MAGIC) {
    SYS(close, fd);
    return CALL_REFUSED;
  }
  start_up_note_opened((int)fd);
  return fd;
}

static bool names_null_device(const char *path) {
  static const char null[] = "/dev/null";
  return strlen(path) == strlen(null) && memcmp(path, null, sizeof null) == 0;
}

static long open_in_run(struct call *call) {
  struct opening opening = opening_of(call);
  long fd = run_note_opened(call_make(call));
  if (fd >= 0 && opening.for_writing && !names_null_device((const char *)opening.path))
    run.has_effects = true;
  return fd;
}
const struct rule rule_open = {.in_start_up = open_in_start_up, .in_run = open_in_run};

static long change(struct call *call) { return run_note_effect(call_make(call)); }
const struct rule rule_change_path = {.in_run = change};
