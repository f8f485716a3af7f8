/* What the runtime says of *suspects*: loads that saw the fill of fresh memory. Under a fuzzer it
 * saves their inputs as SITE-CONTEXT-TRY.strong or .weak. Otherwise it can log them, each as a line
 * "SITE-CONTEXT MODULE+0xOFFSET". */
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

struct sighting {
  uint32_t site;
  const char *place;
};

/* Takes the next well-formed line off a log, which may be NULL. It writes to the text. */
bool suspect_log_next(char **log, struct sighting *sighting);

#endif
