/* Checks for the buffer lists of readv, writev, recvmsg and sendmsg. */
#ifndef RETTOKEN_INTERCEPT_LIBC_IOVEC_H
#define RETTOKEN_INTERCEPT_LIBC_IOVEC_H

#include "intercept/libc/ranges.h"

#include <alloca.h>
#include <sys/uio.h>

/* After a call that took `sent` bytes from the list. */
INLINE void check_gathered(const struct iovec *list, size_t count, ssize_t sent) {
  if (sent < 0) return;
  check_read(list, count * sizeof *list);
  for (; sent > 0; list++) {
    size_t size = smaller(list->iov_len, sent);
    check_read(list->iov_base, size);
    sent -= size;
  }
}

/* A list to read into. If a buffer lacks room, it is a copy that ends with a spill there. */
struct scatter {
  const struct iovec *list;
  size_t count;
  struct spill spill;
  size_t before_spill; /* The bytes that the earlier buffers take. */
};

/* Finds the first buffer that lacks room, and ends the count there. */
INLINE bool scatter_find_spill(struct scatter *scatter) {
  const struct iovec *list = scatter->list;
  if (!list || scatter->count > UIO_MAXIOV) return false;
  check_optional(list, scatter->count * sizeof *list, false);
  for (size_t index = 0; index < scatter->count; index++) {
    spill_open(&scatter->spill, list[index].iov_base, list[index].iov_len);
    if (scatter->spill.room < scatter->spill.offer) {
      scatter->count = index + 1;
      return true;
    }
    scatter->before_spill += list[index].iov_len;
  }
  return false;
}

INLINE void scatter_copy(struct scatter *scatter, struct iovec *copy) {
  scatter->list = memcpy(copy, scatter->list, scatter->count * sizeof *copy);
  copy[scatter->count - 1].iov_len = scatter->spill.room + 1;
}

/* Declares `name`. It is a macro because the copy must live in the interceptor's frame. */
#define SCATTER_OPEN(name, buffers, buffer_count)                                                  \
  struct scatter name = {.list = (buffers), .count = (buffer_count)};                              \
  if (scatter_find_spill(&name)) scatter_copy(&name, alloca(name.count * sizeof(struct iovec)))

INLINE void scatter_close(const struct scatter *scatter, ssize_t received) {
  if (received > 0) spill_close(&scatter->spill, received - scatter->before_spill);
}

#endif
