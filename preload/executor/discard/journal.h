/* The journal says how to take back each change to a file. A record is written before its change.
 *
 * All of a user's processes with files=discard share one journal, in a mapped file. That is how an
 * instance of a campaign knows the user's files from those that another instance has just made or
 * changed. Each record has an owner: a fork server with its runs, or one run without a server.
 *
 * A process may be killed at any instruction, so every update takes effect by its last store. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_JOURNAL_H
#define RETTOKEN_EXECUTOR_DISCARD_JOURNAL_H

#include "executor/discard/files.h"

#include <limits.h>

enum record_kind {
  RECORD_ADDED,     /* `path` is a new name */
  RECORD_MOVED,     /* the file at `path` has gone to `other` */
  RECORD_EXCHANGED, /* the same, and the file that was there has taken its place */
  RECORD_ORIGINAL,  /* `file` is as it was before any run that is under way changed it */
  RECORD_XATTR,     /* the attribute named `other` had the value that follows it */
};

struct record {
  uint32_t size, next; /* `next` is the place of an older record in its hash bucket, or 0 */
  uint16_t owner;
  uint8_t kind;
  bool done;     /* it has been undone, or its change did not happen */
  bool selected; /* for the undoing that is under way */
  bool made;     /* ADDED: a run has made the file, and not just this name for it */
  bool nameless; /* the file has no name; `path` is that of a descriptor of the snapshot's */
  bool hidden;   /* MOVED: the run meant to remove it, and no run has made its folder */

  /* For ORIGINAL. Its bytes from `saved_from` on are in the store, in the file numbered `copy`. */
  bool written;
  int free_writer; /* a process that can write it without taking the lock, as through a mapping */
  int64_t saved_from;
  uint64_t copy;

  struct file file;   /* for ADDED, the inode is 0 until the call has returned */
  int32_t value_size; /* XATTR: negative if there was no such attribute */
  uint32_t other_at;
  char path[]; /* as it was when the record was written, so records are undone last to first */
};

static inline const char *record_other(const struct record *record) {
  return record->path + record->other_at;
}

struct owner {
  int keeper;             /* see keeper.h; 0 if this place is free */
  int process;            /* the one that the keeper waits for */
  bool closed;            /* that has ended, so its children may change nothing more */
  bool has_records;       /* the only field that is read without the lock */
  uint32_t warned;        /* a bit for each `enum warning` */
  struct file outputs[2]; /* stdout and stderr as the user set them up */
};

enum { MOST_OWNERS = 1024, LOG_BYTES = 32 << 20, LOG_BUCKETS = 2048, SCRATCH_BYTES = 64 << 10 };

struct log {
  uint32_t used;  /* bytes */
  uint32_t moves; /* records of moves, but for the `hidden` ones */
  uint32_t exchanges;
  uint32_t buckets[LOG_BUCKETS];
  char records[LOG_BYTES] __attribute__((aligned(8)));
};

struct journal {
  uint32_t lock;
  uint32_t current; /* which log is in use; the other is for dropping records that are done */
  uint64_t serial;  /* the last number that named a file in the store */
  struct owner owners[MOST_OWNERS];
  /* For the holder of the lock, since the program's stack may be small. */
  char paths[4][LONGEST_PATH], name[PATH_MAX], scratch[2][SCRATCH_BYTES];
  struct log logs[2];
};

extern struct journal *journal;

/* This process's owner, and that owner's keeper. */
extern struct owner *owner;
extern int owners_keeper;

/* All that follows needs the lock. It blocks signals, and passes on when its holder dies. */
uint64_t journal_lock(void);
void journal_unlock(uint64_t signal_mask);

/* Adds a copy of `fields`, with its texts; `other` has `other_size` bytes. NULL if it is full. */
struct record *journal_add(const struct record *fields, const char *path, const char *other,
                           size_t other_size);
/* Says which file a record is about, if that was not known when it was added. */
void journal_identify(struct record *record, const struct file *file);

/* The newest record, done or not; NULL if there is none. */
struct record *journal_last(void);

/* Each gives the first record that is not done for NULL, and NULL after the last. */
struct record *journal_next(const struct record *record);
struct record *journal_previous_of(const struct file *file, const struct record *record);

/* Whether there are moves whose way back may lead through a folder that a run has made. */
bool journal_has_moves(void);
bool journal_has_exchanges(void);

/* Calls `visit` on the selected records, last to first. */
void journal_visit_selected(void (*visit)(struct record *));

/* Drops the records that are done. Pointers to records are void afterwards. */
void journal_compact(void);

static inline struct owner *record_owner(const struct record *record) {
  return &journal->owners[record->owner];
}

/* Waits so many milliseconds at most, or with -1 for ever. */
bool process_has_ended(int pid, int patience);

/* Whether an owner's keeper has been killed. Its records may then be out of date. */
bool owner_is_lost(const struct owner *other);

enum warning {
  WARNING_REFUSED,
  WARNING_UNSUPPORTED,
  WARNING_UNWATCHED,
  WARNING_PROGRAM,
  WARNING_LEFT,
};

/* True once for each kind of warning and owner. It needs no lock. */
bool owner_should_warn(enum warning warning);

#endif
