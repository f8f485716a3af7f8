/* The descriptors that are open at the snapshot: the server's own, and the program's old ones. */
#ifndef RETTOKEN_SERVER_DESCRIPTORS_H
#define RETTOKEN_SERVER_DESCRIPTORS_H

#include "base/sys.h"

enum descriptor_kind {
  DESCRIPTOR_NEW,      /* opened by the run, or not open */
  DESCRIPTOR_OWN,      /* the server's; a forked run finds it closed */
  DESCRIPTOR_NULL,     /* /dev/null */
  DESCRIPTOR_READABLE, /* a file or folder that is only read; its offset is put back */
  DESCRIPTOR_INPUT,    /* the input, on stdin */
  DESCRIPTOR_OUTPUT,   /* anything else that can be written */
  DESCRIPTOR_OTHER,
};

struct descriptor {
  int fd;
  enum descriptor_kind kind;
  long offset, flags;
  bool close_on_exec;
};

/* Counts the engine's descriptors as the server's own. Call before the functions below. */
void descriptors_init(void);
bool descriptors_is_engines(int fd);

/* Moves a descriptor out of the program's way, and returns its new number or -1. */
int descriptors_make_own(long fd);
/* The same for one that is out of the way already. */
int descriptors_keep_own(int fd);
void descriptors_close_own(void);

/* Call at the snapshot. Returns false if they cannot all be listed. */
bool descriptors_survey(void);
/* The program's, by rising number. */
const struct descriptor *descriptors_old(size_t *count);
enum descriptor_kind descriptors_kind(int fd);
/* The bit that stands for an old descriptor in a set of them; 0 for any other. */
uint64_t descriptors_bit(int fd);

/* Copies the old ones, so that a runner can have them back after a run has closed them. */
bool descriptors_keep_spares(void);
bool descriptors_restore(uint64_t set);

/* Puts back what all children share: the offsets, and after a forked run the status flags. */
void descriptors_rewind(bool flags_too);

/* Closes every descriptor but the old ones and the server's own. */
bool descriptors_close_new(void);
/* Like close_range. */
long descriptors_close_all_but_own(unsigned first, unsigned last);

#endif
