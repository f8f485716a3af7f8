/* Saves the state of the user's files before a run changes them. What a run has made itself needs
 * no saving. All of this needs the journal's lock, and a failure is a negated errno. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_ORIGINALS_H
#define RETTOKEN_EXECUTOR_DISCARD_ORIGINALS_H

#include "executor/discard/journal.h"

/* What a call is about to change in a file, besides its mode, owner and times. */
struct change {
  bool writes;
  int64_t offset;    /* of the first byte that it may change or cut off */
  bool unlocked;     /* the writing goes on after the lock has been released */
  const char *xattr; /* the name of an extended attribute, or NULL */
};

/* Whether a run that is under way has made this file. */
bool originals_is_made(const struct file *file);

/* Saves what `change` would destroy in a descriptor's file. Returns ORIGINAL_IGNORED for a file
 * whose changes never need saving. */
enum { ORIGINAL_IGNORED = 1 };
long originals_save(long fd, const struct file *file, const struct change *change);

/* Saves the status of a folder whose entries are about to change. */
long originals_save_folder(const char *path, const struct file *folder);

/* Whether a path is that of a sanitizer's report, which must outlast the run. */
bool originals_is_report(const char *path);

/* Notes the files that are open for writing at the snapshot, and later puts their offsets back.
 * Neither needs the lock. */
void originals_note_descriptor(int fd, long offset, const struct file *file);
void originals_rewind_descriptors(void);

#endif
