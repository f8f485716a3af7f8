/* Socket calls that store data or an address. */
#include "intercept/libc/sockets.h"

#define ADDRESS_QUERY(name, parameters, arguments)                                                 \
  INTERCEPT(int, name, int fd, void *peer, socklen_t *size LIST parameters) {                      \
    struct address address = address_open(peer, size);                                             \
    int result = REAL(name)(fd, peer, size LIST arguments);                                        \
    address_close(&address, result);                                                               \
    return result;                                                                                 \
  }
ADDRESS_QUERY(accept, (), ())
ADDRESS_QUERY(accept4, (, int flags), (, flags))
ADDRESS_QUERY(getsockname, (), ())
ADDRESS_QUERY(getpeername, (), ())

/* Evaluates `call`, which receives up to `count` bytes into `to`. */
#define RECEIVE(call)                                                                              \
  ({                                                                                               \
    struct spill spill = {0};                                                                      \
    if (!discards(fd, flags)) count = spill_open(&spill, to, count);                               \
    ssize_t received = (call);                                                                     \
    spill_close(&spill, received);                                                                 \
    received;                                                                                      \
  })

INTERCEPT(ssize_t, recv, int fd, void *to, size_t count, int flags) {
  return RECEIVE(REAL(recv)(fd, to, count, flags));
}

INTERCEPT(ssize_t, __recv_chk, int fd, void *to, size_t count, size_t capacity, int flags) {
  check_capacity(to, count, capacity, 1);
  return RECEIVE(REAL(recv)(fd, to, count, flags));
}

INTERCEPT(ssize_t, recvfrom, int fd, void *to, size_t count, int flags, void *peer,
          socklen_t *size) {
  struct address address = address_open(peer, size);
  ssize_t result = RECEIVE(REAL(recvfrom)(fd, to, count, flags, peer, size));
  address_close(&address, result);
  return result;
}

INTERCEPT(ssize_t, __recvfrom_chk, int fd, void *to, size_t count, size_t capacity, int flags,
          void *peer, socklen_t *size) {
  check_capacity(to, count, capacity, 1);
  struct address address = address_open(peer, size);
  ssize_t result = RECEIVE(REAL(recvfrom)(fd, to, count, flags, peer, size));
  address_close(&address, result);
  return result;
}

INTERCEPT(ssize_t, recvmsg, int fd, struct msghdr *message, int flags) {
  return KEEP_FRAME(receive_message(REAL(recvmsg), fd, message, flags));
}

INTERCEPT(ssize_t, sendmsg, int fd, const struct msghdr *message, int flags) {
  ssize_t sent = REAL(sendmsg)(fd, message, flags);
  check_message_sent(message, sent);
  return KEEP_FRAME(sent);
}
