/* Bytes, or items of one type, that grow at the end. */
#ifndef RETTOKEN_LOADER_UTIL_BUFFER_H
#define RETTOKEN_LOADER_UTIL_BUFFER_H

#include "trace-plan.h"

#include <stddef.h>

struct buffer {
  unsigned char *bytes;
  size_t size, room;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);

/* Adds the bytes at an offset that is a multiple of 8, and returns where they are. */
struct plan_part buffer_add_part(struct buffer *buffer, const void *bytes, size_t size);

/* These two are for items that start with a uint64_t key. The second gives the last item of a
 * sorted buffer whose key is at most `key`, or NULL. */
void buffer_sort(struct buffer *buffer, size_t item_size);
void *buffer_floor(const struct buffer *buffer, size_t item_size, uint64_t key);

void buffer_free(struct buffer *buffer);

#define BUFFER_PUSH(buffer, type, ...) buffer_add(buffer, &(type){__VA_ARGS__}, sizeof(type))
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))
#define BUFFER_AT(buffer, type, index) ((type *)(buffer)->bytes + (index))
/* The buffer must not grow within the loop. */
// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define BUFFER_EACH(buffer, type, item)                                                            \
  for (type *item = (type *)(buffer)->bytes;                                                       \
       item && item < BUFFER_AT(buffer, type, BUFFER_COUNT(buffer, type)); item++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
