#include "util/buffer.h"

#include "util/util.h"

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

static int by_key(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

void buffer_sort(struct buffer *buffer, size_t item_size) {
  if (buffer->size) qsort(buffer->bytes, buffer->size / item_size, item_size, by_key);
}

void *buffer_floor(const struct buffer *buffer, size_t item_size, uint64_t key) {
  size_t low = 0, high = buffer->size / item_size;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (by_key(buffer->bytes + middle * item_size, &key) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? buffer->bytes + (low - 1) * item_size : NULL;
}

void buffer_free(struct buffer *buffer) {
  free(buffer->bytes);
  *buffer = (struct buffer){0};
}
