#include "trace/buffer.h"

#include "common.h"

#include <stdlib.h>
#include <string.h>

void buffer_add(struct buffer *buffer, const void *bytes, size_t size) {
  if (!size) return;
  if (size > buffer->room - buffer->size) {
    buffer->room = 2 * (buffer->size + size);
    buffer->bytes = checked(realloc(buffer->bytes, buffer->room));
  }
  memcpy(buffer->bytes + buffer->size, bytes, size);
  buffer->size += size;
}

struct plan_part buffer_add_part(struct buffer *buffer, const void *bytes, size_t size) {
  buffer_add(buffer, &(uint64_t){0}, -buffer->size % 8);
  struct plan_part part = {buffer->size, size};
  buffer_add(buffer, bytes, size);
  return part;
}

void buffer_free(struct buffer *buffer) {
  free(buffer->bytes);
  *buffer = (struct buffer){0};
}
