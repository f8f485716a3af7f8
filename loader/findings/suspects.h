/* In mode uninit the runtime fills fresh memory with one byte value. A *suspect* is a load that saw
 * that fill, and so may have read uninitialised memory. Under a fuzzer the runtime saves its input
 * as SITE-CONTEXT-TRY.strong or .weak. Otherwise it can log it, as a line "SITE-CONTEXT
 * MODULE+0xOFFSET". SITE is a hash of where the load is. */
#ifndef RETTOKEN_LOADER_FINDINGS_SUSPECTS_H
#define RETTOKEN_LOADER_FINDINGS_SUSPECTS_H

#include <stdbool.h>
#include <stdint.h>

#define SUSPECTS_FOLDER "suspects"

enum { LONGEST_SUSPECT_LOG = 16 << 20 };

struct suspect_name {
  uint32_t site;
  unsigned long try;
  bool strong; /* a weak one's bytes may equal the fill by coincidence */
};

/* Returns whether the path's last part is such a name. */
bool suspect_name_parse(const char *path, struct suspect_name *name);

struct suspect_log_entry {
  uint32_t site;
  const char *place;
};

/* Takes the next well-formed line off a log, which may be NULL. It writes to the text. */
bool suspect_log_next(char **log, struct suspect_log_entry *entry);

#endif
