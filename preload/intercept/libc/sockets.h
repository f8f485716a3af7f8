/* Checks for the addresses and messages of socket calls. */
#ifndef RETTOKEN_INTERCEPT_LIBC_SOCKETS_H
#define RETTOKEN_INTERCEPT_LIBC_SOCKETS_H

#include "intercept/libc/iovec.h"

#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/socket.h>

DECLARE_REAL(int, getsockopt, int, int, int, void *, socklen_t *);

/* With MSG_TRUNC, TCP drops the data and leaves the buffer alone. */
INLINE bool discards(int fd, int flags) {
  if (!(flags & MSG_TRUNC)) return false;
  int protocol = 0, error = errno;
  socklen_t size = sizeof protocol;
  REAL(getsockopt)(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &size);
  errno = error;
  return protocol == IPPROTO_TCP;
}

/* The kernel truncates an address to the size on offer, and gives back its full size. So the call
 * is offered only the room, and the size that comes back tells whether that was enough. */
struct address {
  void *buffer;
  socklen_t *size; /* The caller's; null if there is nothing to check. */
  socklen_t offer, room;
};

INLINE struct address address_open(void *buffer, socklen_t *size) {
  if (!buffer || !size) return (struct address){0};
  check_out(size);
  if (*size > INT_MAX) return (struct address){0};
  struct address address = {buffer, size, *size, room_for(buffer, *size, 1)};
  *size = address.room;
  return address;
}

INLINE void address_close(const struct address *address, ssize_t result) {
  if (address->room == address->offer) return;
  if (result < 0)
    *address->size = address->offer;
  else if (*address->size > address->room)
    overflowed(address->buffer, smaller(*address->size, address->offer));
}

/* `receive` does what recvmsg does. */
INLINE ssize_t receive_message(ssize_t (*receive)(int, struct msghdr *, int), int fd,
                               struct msghdr *message, int flags) {
  if (!message || discards(fd, flags)) return receive(fd, message, flags);
  check_out(message);
  struct msghdr fitted = *message;
  struct address address = address_open(fitted.msg_name, &fitted.msg_namelen);
  size_t control_room = room_for(fitted.msg_control, fitted.msg_controllen, 1);
  SCATTER_OPEN(scatter, fitted.msg_iov, fitted.msg_iovlen);
  fitted.msg_iov = (struct iovec *)scatter.list;
  fitted.msg_iovlen = scatter.count;
  fitted.msg_controllen = control_room;

  ssize_t received = receive(fd, &fitted, flags);
  if (received < 0) return received;
  scatter_close(&scatter, received);
  address_close(&address, received);
  if (control_room < message->msg_controllen && (fitted.msg_flags & MSG_CTRUNC))
    overflowed(message->msg_control, message->msg_controllen);
  message->msg_namelen = fitted.msg_namelen;
  message->msg_controllen = fitted.msg_controllen;
  message->msg_flags = fitted.msg_flags;
  return received;
}

/* After a call that took `sent` bytes from the message. */
INLINE void check_message_sent(const struct msghdr *message, ssize_t sent) {
  if (sent < 0) return;
  check_copied(message, sizeof *message);
  check_optional(message->msg_name, message->msg_namelen, false);
  check_optional(message->msg_control, message->msg_controllen, false);
  check_gathered(message->msg_iov, message->msg_iovlen, sent);
}

#endif
