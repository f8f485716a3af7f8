#include "target/messages.h"

#include "util/progress.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

/* The limits keep the output short: a message can differ for each input, and a program can print
 * lines that look like messages. */
enum { MOST_MESSAGES = 50, LONGEST_MESSAGE = 1536 };

static bool is_seen(const struct messages *messages, const char *message) {
  for (size_t i = 0; i < messages->seen.count; i++)
    if (strcmp(messages->seen.items[i], message) == 0) return true;
  return false;
}

const char *messages_next(struct messages *messages, const char **text) {
  /* A last line without its end may still be growing. */
  for (const char *end;
       *text && messages->seen.count < MOST_MESSAGES && (end = strchr(*text, '\n'));) {
    const char *start = after(*text, MESSAGE_PREFIX);
    *text = end + 1;
    if (!start || end - start > LONGEST_MESSAGE) continue;
    char *message = checked(strndup(start, end - start));
    if (!is_seen(messages, message)) {
      arguments_add(&messages->seen, message);
      return message;
    }
    free(message);
  }
  return NULL;
}

void messages_show(struct messages *messages, const char *text) {
  for (const char *message; (message = messages_next(messages, &text));) {
    progress_clear();
    note("the runtime says: %s", message);
  }
}
