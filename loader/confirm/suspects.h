/* What the runtime says of *suspects*: loads that saw the fill of fresh memory. Under a fuzzer it
 * saves their inputs as SITE-CONTEXT-TRY.strong or .weak. Otherwise it can log them, each as a line
 * "SITE-CONTEXT MODULE+0xOFFSET". */
#ifndef RETTOKEN_LOADER_CONFIRM_SUSPECTS_H
#define RETTOKEN_LOADER_CONFIRM_SUSPECTS_H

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

/* Fresh memory holds the fill whatever it is, and other data does not follow suit. So these set
 * another for the runtime: one whose every bit differs, and one that the input has least of. */
void suspects_use_opposite_fill(void);
void suspects_use_rare_fill(const char *input);

#endif
