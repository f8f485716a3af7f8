#include "executor/discard/journal.h"

#include "base/signal_action.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <string.h>

struct journal *journal;
struct owner *owner;
int owners_keeper;

static bool swap_lock(uint32_t from, uint32_t to) {
  return __atomic_compare_exchange_n(&journal->lock, &from, to, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

/* The lock is a futex with priority inheritance, because the kernel knows who holds such a one. If
 * the holder dies it wakes a waiter, and it answers later comers with ESRCH. */
uint64_t journal_lock(void) {
  uint64_t mask = change_signal_mask(SIG_BLOCK, ~signal_bit(SIGSYS));
  uint32_t self = (uint32_t)SYS(gettid, 0);
  while (!swap_lock(0, self)) {
    uint32_t seen = __atomic_load_n(&journal->lock, __ATOMIC_SEQ_CST);
    long result = SYS(futex, &journal->lock, FUTEX_LOCK_PI, 0, NULL);
    if (result == 0 || result == -EDEADLK) break;
    uint32_t now = __atomic_load_n(&journal->lock, __ATOMIC_SEQ_CST);
    if (result == -ESRCH && !((now ^ seen) & FUTEX_TID_MASK) && swap_lock(now, self)) break;
    SYS(sched_yield, 0);
  }
  return mask;
}

void journal_unlock(uint64_t signal_mask) {
  if (!swap_lock(__atomic_load_n(&journal->lock, __ATOMIC_RELAXED) & FUTEX_TID_MASK, 0))
    SYS(futex, &journal->lock, FUTEX_UNLOCK_PI);
  change_signal_mask(SIG_SETMASK, signal_mask);
}

static struct log *current_log(void) { return &journal->logs[journal->current]; }

/* A record's place is its offset plus 1. */
static struct record *record_at(uint32_t place) {
  return place ? (struct record *)(current_log()->records + place - 1) : NULL;
}

static uint32_t *bucket_of(struct log *log, const struct file *file) {
  return &log->buckets[file->inode % LOG_BUCKETS];
}

static void add_to_bucket(struct log *log, struct record *record, const struct file *file) {
  uint32_t *bucket = bucket_of(log, file), place = (char *)record - log->records + 1;
  if (*bucket == place) return; /* by a process that was then killed */
  record->next = *bucket;
  __atomic_store_n(bucket, place, __ATOMIC_RELEASE);
}

/* Takes in the record that has been written at the log's end. Its size follows it, as a way back.
 */
static void commit(struct log *log) {
  struct record *record = (struct record *)(log->records + log->used);
  ((uint32_t *)((char *)record + record->size))[-1] = record->size;
  log->moves +=
      (record->kind == RECORD_MOVED && !record->hidden) || record->kind == RECORD_EXCHANGED;
  log->exchanges += record->kind == RECORD_EXCHANGED;
  __atomic_store_n(&log->used, log->used + record->size, __ATOMIC_RELEASE);
  if (record->file.inode) add_to_bucket(log, record, &record->file);
}

struct record *journal_add(const struct record *fields, const char *path, const char *other,
                           size_t other_size) {
  struct log *log = current_log();
  size_t path_size = strlen(path) + 1;
  size_t size = align_up(sizeof *fields + path_size + other_size + sizeof(uint32_t), 8);
  if (size > LOG_BYTES - log->used) return NULL;
  struct record *record = (struct record *)(log->records + log->used);
  *record = *fields;
  record->size = size;
  record->owner = owner - journal->owners;
  record->other_at = path_size;
  memcpy(record->path, path, path_size);
  if (other_size) memcpy(record->path + path_size, other, other_size);
  owner->has_records = true;
  commit(log);
  return record;
}

void journal_identify(struct record *record, const struct file *file) {
  struct file all_but_inode = *file;
  all_but_inode.inode = 0;
  record->file = all_but_inode;
  add_to_bucket(current_log(), record, file);
  __atomic_store_n(&record->file.inode, file->inode, __ATOMIC_RELEASE);
}

struct record *journal_next(const struct record *record) {
  struct log *log = current_log();
  char *at = record ? (char *)record + record->size : log->records;
  for (; at < log->records + log->used; at += ((struct record *)at)->size)
    if (!((struct record *)at)->done) return (struct record *)at;
  return NULL;
}

struct record *journal_previous_of(const struct file *file, const struct record *record) {
  struct record *found = record_at(record ? record->next : *bucket_of(current_log(), file));
  while (found && (found->done || !file_is(&found->file, file))) found = record_at(found->next);
  return found;
}

bool journal_has_moves(void) { return current_log()->moves; }
bool journal_has_exchanges(void) { return current_log()->exchanges; }

/* The record that ends at `end`, or NULL at the log's start. */
static struct record *record_before(char *end) {
  return end > current_log()->records ? (struct record *)(end - ((uint32_t *)end)[-1]) : NULL;
}

struct record *journal_last(void) {
  return record_before(current_log()->records + current_log()->used);
}

void journal_visit_selected(void (*visit)(struct record *)) {
  for (struct record *record = journal_last(); record; record = record_before((char *)record))
    if (record->selected && !record->done) visit(record);
}

void journal_compact(void) {
  struct log *fresh = &journal->logs[!journal->current];
  memset(fresh, 0, offsetof(struct log, records));
  for (struct record *record = NULL; (record = journal_next(record));) {
    memcpy(fresh->records + fresh->used, record, record->size);
    commit(fresh);
  }
  __atomic_store_n(&journal->current, !journal->current, __ATOMIC_RELEASE);
}

bool process_has_ended(int pid, int patience) {
  struct pollfd handle = {.fd = (int)SYS(pidfd_open, pid, 0), .events = POLLIN};
  if (handle.fd < 0) return SYS(kill, pid, 0) == -ESRCH;
  bool ended = SYS(poll, &handle, 1, patience) > 0;
  SYS(close, handle.fd);
  return ended;
}

bool owner_is_lost(const struct owner *other) {
  return other != owner && process_has_ended(other->keeper, 0);
}

bool owner_should_warn(enum warning warning) {
  static uint32_t without_owner;
  uint32_t *warned = owner ? &owner->warned : &without_owner;
  return !(__atomic_fetch_or(warned, 1U << warning, __ATOMIC_RELAXED) >> warning & 1);
}
