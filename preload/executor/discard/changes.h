/* Makes a run's calls that change files, each after writing to the journal how to take it back. A
 * call for which that cannot be done fails. Each function returns the call's result. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_CHANGES_H
#define RETTOKEN_EXECUTOR_DISCARD_CHANGES_H

#include "executor/discard/originals.h"
#include "executor/syscalls/layer.h"

#include <errno.h>
#include <unistd.h>

extern const struct layer discard_layer;

static inline long pass_on(struct call *call) { return layer_pass_on(&discard_layer, call); }

/* A file as a call names it. */
struct name {
  long folder;
  const char *path;
  int flags; /* AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH */
};

static inline bool may_write(struct name name) {
  return SYS(faccessat2, name.folder, name.path, W_OK, name.flags | AT_EACCESS) != -EACCES;
}

/* Takes the journal's lock. False, without the lock, if this process may change nothing. */
bool changes_begin(uint64_t *signal_mask);
/* The same within a call of the run's. */
bool changes_begin_call(uint64_t *signal_mask);

/* Says once that a call fails because it could not be taken back, and returns `error`. */
long changes_refuse(const struct call *call, long error);

/* Call when the process has got another root folder. Its paths then mean nothing to the others. */
void changes_forbid(void);

/* Whether a file is stdout or stderr as the user has set them up. What a run writes there stays. */
bool changes_is_output(const struct file *file);

/* For calls that change a file's contents or status (changes.c). */
long change_file(struct call *call, struct name name, struct change change);
/* The same for a caller that holds the lock. */
long change_file_locked(struct call *call, struct name name, struct change change);
/* With this offset, the call writes at the descriptor's position. */
enum { AT_POSITION = -1 };
long change_through(struct call *call, int fd, struct change change);

/* Writes through a descriptor that needs no journal are quick from the second on, or from the first
 * after `changes_trust`. So tell of each descriptor that is closed. */
void changes_trust(int fd);
void changes_forget(unsigned first, unsigned last);
/* Call before a process with other descriptors shares this one's memory. */
void changes_trust_none(void);

/* For calls that add, remove and move names (names.c). `source` is NULL but for a hard link. */
long names_add(struct call *call, struct name name, const struct name *source);
long names_open(struct call *call, struct name name, int flags);
long names_remove(struct call *call, struct name name, bool is_folder);
long names_move(struct call *call, struct name from, struct name to, unsigned flags);

#endif
