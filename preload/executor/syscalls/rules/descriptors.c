/* Calls on descriptors. At a run's end its new descriptors are closed, and the snapshot's (the old
 * ones) return if it has closed them. What it did to the files behind them stays, as after a fork.
 */
#include "executor/syscalls/rules/descriptors.h"

#include "executor/syscalls/run.h"
#include "server/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

enum { LOW_DESCRIPTORS = 64 };

static uint64_t opened_in_start_up; /* a bit for each low descriptor */

static struct {
  uint64_t opened;    /* a bit for each low descriptor that is new */
  uint64_t replaced;  /* a bit for each old one that was closed, by its position among them */
  uint64_t altered;   /* likewise for those with a lock, or another close-on-exec flag */
  bool opened_others; /* high ones, or ones whose numbers are unknown */
  bool moved_offsets, changed_flags;
} changed;

static uint64_t low_bit(long fd) {
  return (unsigned)fd < LOW_DESCRIPTORS ? (uint64_t)1 << (unsigned)fd : 0;
}

void start_up_note_opened(int fd) { opened_in_start_up |= low_bit(fd); }

bool start_up_has_opened(long fd) { return opened_in_start_up & low_bit(fd); }

bool start_up_must_not_see(long fd) {
  return ((int)fd == 0 && input_is_stdin()) || descriptors_is_engines((int)fd);
}

static bool is_null_device(long fd) {
  struct stat status, null;
  return SYS(fstat, fd, &status) == 0 && SYS(stat, "/dev/null", &null) == 0 &&
         S_ISCHR(status.st_mode) && status.st_rdev == null.st_rdev;
}

static bool undo_descriptors(void) {
  bool done = descriptors_restore(changed.replaced | changed.altered);
  if (changed.moved_offsets) descriptors_rewind(changed.changed_flags);
  if (changed.opened_others) return descriptors_close_new() && done;
  for (uint64_t set = changed.opened; set; set &= set - 1)
    if (descriptors_kind(__builtin_ctzl(set)) == DESCRIPTOR_NEW) SYS(close, __builtin_ctzl(set));
  return done;
}
static const struct undo undo = {.undo = undo_descriptors};

static void add_bits(uint64_t *set, uint64_t bits) {
  __atomic_fetch_or(set, bits, __ATOMIC_RELAXED);
  run_note_change(&undo);
}

static void note_flag(bool *flag) {
  *flag = true;
  run_note_change(&undo);
}

enum descriptor_kind run_descriptor_kind(long fd) {
  return changed.replaced & descriptors_bit((int)fd) ? DESCRIPTOR_NEW : descriptors_kind((int)fd);
}

long run_note_opened(long result) {
  if (result >= LOW_DESCRIPTORS)
    note_flag(&changed.opened_others);
  else if (result >= 0)
    add_bits(&changed.opened, low_bit(result));
  return result;
}

/* Notes that the run is about to read or write `fd`, or to get a copy through which it could.
 * Returns false for one of the server's, which a forked run would find closed. */
static bool use(long fd, bool may_write) {
  switch (run_descriptor_kind(fd)) {
  case DESCRIPTOR_OWN: return false;
  case DESCRIPTOR_NEW:
  case DESCRIPTOR_NULL: break;
  case DESCRIPTOR_READABLE: note_flag(&changed.moved_offsets); break;
  case DESCRIPTOR_INPUT: run.has_effects |= may_write; break;
  case DESCRIPTOR_OUTPUT:
  case DESCRIPTOR_OTHER: run.has_effects = true; break;
  }
  return true;
}

static long ask_in_start_up(struct call *call) {
  return start_up_must_not_see(call->argument[0]) ? CALL_REFUSED : call_make(call);
}
static long ask(struct call *call) {
  return run_descriptor_kind(call->argument[0]) == DESCRIPTOR_OWN ? -EBADF : call_make(call);
}
const struct rule rule_ask_descriptor = {.in_start_up = ask_in_start_up, .in_run = ask};

static long read_in_start_up(struct call *call) {
  long fd = call->argument[0];
  return start_up_has_opened(fd) || is_null_device(fd) ? call_make(call) : CALL_REFUSED;
}
static long read_in_run(struct call *call) {
  return use(call->argument[0], false) ? call_make(call) : -EBADF;
}
const struct rule rule_read = {.in_start_up = read_in_start_up, .in_run = read_in_run};

static long write_in_start_up(struct call *call) {
  return is_null_device(call->argument[0]) ? call_make(call) : CALL_REFUSED;
}
static long write_in_run(struct call *call) {
  return use(call->argument[0], true) ? call_make(call) : -EBADF;
}
const struct rule rule_write = {.in_start_up = write_in_start_up, .in_run = write_in_run};
const struct rule rule_use_descriptor = {.in_run = write_in_run};

/* These work on a descriptor that was opened just for reading, too. */
static long change(struct call *call) { return run_note_effect(write_in_run(call)); }
const struct rule rule_change_descriptor = {.in_run = change};

/* A connection that fails at once, as to an absent name service, has had no effect. */
static long reach_out(struct call *call) {
  long result = change(call);
  if (result == -EINPROGRESS) run.has_effects = true;
  return result;
}
const struct rule rule_reach_out = {.in_run = reach_out};

static long transfer(struct call *call) {
  long other = call->argument[call->number == SYS_sendfile || call->number == SYS_tee ? 1 : 2];
  return use(other, true) ? write_in_run(call) : -EBADF;
}
const struct rule rule_transfer = {.in_run = transfer};

static long close_in_start_up(struct call *call) {
  if (!start_up_has_opened(call->argument[0])) return CALL_REFUSED;
  opened_in_start_up &= ~low_bit(call->argument[0]);
  return call_make(call);
}
static long close_in_run(struct call *call) {
  int fd = (int)call->argument[0];
  enum descriptor_kind kind = run_descriptor_kind(fd);
  if (kind == DESCRIPTOR_OWN) return -EBADF;
  if (kind != DESCRIPTOR_NEW) add_bits(&changed.replaced, descriptors_bit(fd));
  __atomic_fetch_and(&changed.opened, ~low_bit(fd), __ATOMIC_RELAXED);
  return call_make(call);
}
const struct rule rule_close = {.in_start_up = close_in_start_up, .in_run = close_in_run};

static long close_many(struct call *call) {
  unsigned first = call->argument[0], last = call->argument[1];
  if (call->argument[2] || first > last) return CALL_REFUSED;
  size_t count;
  const struct descriptor *old = descriptors_old(&count);
  for (size_t i = 0; i < count; i++)
    if ((unsigned)old[i].fd >= first && (unsigned)old[i].fd <= last)
      add_bits(&changed.replaced, descriptors_bit(old[i].fd));
  return descriptors_close_all_but_own(first, last);
}
const struct rule rule_close_range = {.in_run = close_many};

static long duplicate(struct call *call) { return run_note_opened(write_in_run(call)); }
const struct rule rule_dup = {.in_run = duplicate};

static long duplicate_over(struct call *call) {
  int from = (int)call->argument[0], to = (int)call->argument[1];
  if (run_descriptor_kind(to) == DESCRIPTOR_OWN) return CALL_REFUSED;
  long result = duplicate(call);
  if (result >= 0 && from != to) add_bits(&changed.replaced, descriptors_bit(to));
  return result;
}
const struct rule rule_dup_over = {.in_run = duplicate_over};

static bool fcntl_only_asks(const struct call *call) {
  int command = (int)call->argument[1];
  return command == F_GETFD || command == F_GETFL || command == F_GETPIPE_SZ;
}
static long fcntl_in_start_up(struct call *call) {
  if ((int)call->argument[1] == F_SETFD && start_up_has_opened(call->argument[0]))
    return call_make(call);
  return fcntl_only_asks(call) ? ask_in_start_up(call) : CALL_REFUSED;
}

/* Notes a call that may change the flags of `fd`, or take a lock that closing would release. */
static void alter(long fd) {
  if (run_descriptor_kind(fd) == DESCRIPTOR_NEW) return;
  add_bits(&changed.altered, descriptors_bit((int)fd));
  changed.changed_flags = true;
}

static long fcntl_in_run(struct call *call) {
  int command = (int)call->argument[1];
  if (fcntl_only_asks(call)) return ask(call);
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return duplicate(call);
  alter(call->argument[0]);
  run.may_get_signal |= command == F_SETOWN || command == F_SETOWN_EX;
  return write_in_run(call);
}
const struct rule rule_fcntl = {.in_start_up = fcntl_in_start_up, .in_run = fcntl_in_run};

/* The kernel's request for a terminal's settings, in the form that newer libcs use. */
#define KERNEL_TCGETS2 0x802c542aU

bool ioctl_asks_about_terminal(const struct call *call) {
  unsigned request = call->argument[1];
  return request == TCGETS || request == KERNEL_TCGETS2 || request == TIOCGWINSZ;
}

static bool ioctl_only_asks(const struct call *call) {
  return ioctl_asks_about_terminal(call) || (unsigned)call->argument[1] == FIONREAD;
}
static long ioctl_in_start_up(struct call *call) {
  return ioctl_only_asks(call) ? ask_in_start_up(call) : CALL_REFUSED;
}
/* A request may do anything to its file, and some return new descriptors. */
static long ioctl_in_run(struct call *call) {
  if (ioctl_only_asks(call)) return ask(call);
  alter(call->argument[0]);
  note_flag(&changed.opened_others);
  return change(call);
}
const struct rule rule_ioctl = {.in_start_up = ioctl_in_start_up, .in_run = ioctl_in_run};

static long create_one(struct call *call) { return run_note_opened(call_make(call)); }
const struct rule rule_new_descriptor = {.in_run = create_one};

static long create_two(struct call *call) {
  long result = call_make(call);
  const int *pair = (const int *)call->argument[call->number == SYS_socketpair ? 3 : 0];
  for (int i = 0; result == 0 && i < 2; i++) run_note_opened(pair[i]);
  return result;
}
const struct rule rule_new_pair = {.in_run = create_two};

static long receive(struct call *call) {
  note_flag(&changed.opened_others);
  return write_in_run(call);
}
const struct rule rule_receive_descriptors = {.in_run = receive};
