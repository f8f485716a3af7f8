/* The runtime's refusals and warnings. They are lines on the program's stderr, which nobody sees in
 * a campaign or a replay, so the loader passes them on. */
#ifndef RETTOKEN_LOADER_TARGET_MESSAGES_H
#define RETTOKEN_LOADER_TARGET_MESSAGES_H

#include "util/arguments.h"

#define MESSAGE_PREFIX "rettoken: "

/* Starts zeroed. */
struct messages {
  struct arguments seen; /* without the prefix */
};

/* Takes the next message that is not yet in `seen` off the text, and adds it. NULL at the end. */
const char *messages_next(struct messages *messages, const char **text);

/* Prints the text's new messages. `text` may be NULL. */
void messages_show(struct messages *messages, const char *text);

#endif
