/* readv, writev and their positioned forms. */
#include "intercept/libc/iovec.h"

/* `parameters` and `arguments` are those after the first three, each with a comma before it. */
#define VECTORED(reader, writer, parameters, arguments)                                            \
  INTERCEPT(ssize_t, reader, int fd, const struct iovec *list, int count LIST parameters) {        \
    SCATTER_OPEN(scatter, list, count);                                                            \
    ssize_t received = REAL(reader)(fd, scatter.list, scatter.count LIST arguments);               \
    scatter_close(&scatter, received);                                                             \
    return received;                                                                               \
  }                                                                                                \
  INTERCEPT(ssize_t, writer, int fd, const struct iovec *list, int count LIST parameters) {        \
    ssize_t sent = REAL(writer)(fd, list, count LIST arguments);                                   \
    check_gathered(list, count, sent);                                                             \
    return sent;                                                                                   \
  }
VECTORED(readv, writev, (), ())
VECTORED(preadv, pwritev, (, off_t at), (, at))
VECTORED(preadv64, pwritev64, (, off_t at), (, at))
VECTORED(preadv2, pwritev2, (, off_t at, int flags), (, at, flags))
VECTORED(preadv64v2, pwritev64v2, (, off_t at, int flags), (, at, flags))
