/* Reading the client's data, and dropping the replies. */
#include "executor/sockets/client.h"
#include "executor/sockets/clock.h"
#include "executor/sockets/idle.h"
#include "executor/sockets/network.h"

#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_DATAGRAM = 65507, LOOPBACK_INTERFACE = 1 };

size_t transfer_available(const struct socket *socket) {
  if (in_start_up || !(socket->is_connection || socket->has_client)) return 0;
  struct range data = client_data();
  return lesser(data.end - data.start, socket->type == SOCK_STREAM ? SIZE_MAX : LONGEST_DATAGRAM);
}

static size_t size_of(const struct msghdr *message) {
  size_t size = 0;
  for (size_t i = 0; i < message->msg_iovlen; i++) size += message->msg_iov[i].iov_len;
  return size;
}

static void add_control(struct msghdr *message, size_t room, int level, int type, const void *data,
                        size_t size) {
  if (!message->msg_control || room - message->msg_controllen < CMSG_LEN(size)) {
    message->msg_flags |= MSG_CTRUNC;
    return;
  }
  struct cmsghdr header = {CMSG_LEN(size), level, type};
  char *place = (char *)message->msg_control + message->msg_controllen;
  memcpy(place, &header, sizeof header);
  memcpy(place + CMSG_LEN(0), data, size);
  message->msg_controllen = lesser(room, message->msg_controllen + CMSG_SPACE(size));
}

static void add_controls(const struct socket *socket, struct msghdr *message) {
  size_t room = message->msg_controllen;
  message->msg_controllen = 0;
  if (socket->family == AF_UNIX && socket_option(socket, SOL_SOCKET, SO_PASSCRED))
    add_control(message, room, SOL_SOCKET, SCM_CREDENTIALS,
                &(struct ucred){1, SYS(geteuid, 0), SYS(getegid, 0)}, sizeof(struct ucred));
  if (socket->type != SOCK_DGRAM) return;
  struct timespec now;
  clock_call(&(struct call){.number = SYS_clock_gettime, .argument = {CLOCK_REALTIME, (long)&now}});
  if (socket_option(socket, SOL_SOCKET, SO_TIMESTAMPNS))
    add_control(message, room, SOL_SOCKET, SCM_TIMESTAMPNS, &now, sizeof now);
  else if (socket_option(socket, SOL_SOCKET, SO_TIMESTAMP))
    add_control(message, room, SOL_SOCKET, SCM_TIMESTAMP,
                &(struct timeval){now.tv_sec, now.tv_nsec / MICROSECOND}, sizeof(struct timeval));
  struct address own = address_reached(&socket->name);
  if (socket->family == AF_INET && socket_option(socket, IPPROTO_IP, IP_PKTINFO))
    add_control(message, room, IPPROTO_IP, IP_PKTINFO,
                &(struct in_pktinfo){LOOPBACK_INTERFACE, own.v4.sin_addr, own.v4.sin_addr},
                sizeof(struct in_pktinfo));
  if (socket->family == AF_INET6 && socket_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO))
    add_control(message, room, IPPROTO_IPV6, IPV6_PKTINFO,
                &(struct in6_pktinfo){own.v6.sin6_addr, LOOPBACK_INTERFACE},
                sizeof(struct in6_pktinfo));
}

/* Returns how many bytes fitted. */
static long scatter(const struct msghdr *message, size_t available) {
  const char *data = (const char *)client_data().start;
  size_t done = 0;
  for (size_t i = 0; i < message->msg_iovlen && done < available; i++) {
    size_t part = lesser(message->msg_iov[i].iov_len, available - done);
    if (part && !message->msg_iov[i].iov_base) return -EFAULT;
    memcpy(message->msg_iov[i].iov_base, data + done, part);
    done += part;
  }
  return (long)done;
}

static long receive(int fd, struct msghdr *message, int flags) {
  struct file *file = file_of(fd);
  const struct socket *socket = &file->socket;
  bool is_stream = socket->type == SOCK_STREAM;
  if (socket_takes_connections(socket) && !socket->is_connection) return -ENOTCONN;
  if (flags & (MSG_OOB | MSG_ERRQUEUE)) return flags & MSG_OOB ? -EINVAL : -EAGAIN;
  long size = poll_await(fd, POLLIN, !file->nonblocking && !(flags & MSG_DONTWAIT));
  if (size < 0) return size;
  size_t available = transfer_available(socket);
  bool discards = is_stream && (flags & MSG_TRUNC) && socket->family != AF_UNIX;
  size = discards ? (long)lesser(size_of(message), available) : scatter(message, available);
  if (size < 0) return size;
  message->msg_flags = !is_stream && (size_t)size < available ? MSG_TRUNC : 0;
  struct address peer = address_of_client(&socket->name);
  if (socket->is_connection || socket->family == AF_UNIX) peer.size = 0;
  address_give(&peer, message->msg_name, &message->msg_namelen);
  add_controls(socket, message);
  if (!(flags & MSG_PEEK) && !in_start_up && (socket->is_connection || socket->has_client)) {
    if (size || client_is_waiting()) idle_note_progress();
    client_consume(is_stream ? (size_t)size : available);
    file->changes += !is_stream; /* the next datagram arrives */
  }
  return !is_stream && (flags & MSG_TRUNC) ? (long)available : size;
}

static long send_away(int fd, struct msghdr *message, int flags) {
  (void)flags;
  const struct socket *socket = &file_of(fd)->socket;
  if (socket->has_shut_writing) return -EPIPE;
  if (socket_takes_connections(socket))
    return socket->is_connection ? (long)size_of(message) : -ENOTCONN;
  if (message->msg_name && message->msg_namelen) {
    struct address to;
    long error = address_take(&to, socket->family, (long)message->msg_name, message->msg_namelen);
    if (error || !address_is_client(&to)) return error ?: network_refusal(&to, false);
  } else if (!socket->has_peer && !(socket->family == AF_UNIX && socket->has_client)) {
    return -EDESTADDRREQ;
  }
  return size_of(message) > LONGEST_DATAGRAM ? -EMSGSIZE : (long)size_of(message);
}

typedef long mover(int fd, struct msghdr *message, int flags);

static long move_many(int fd, struct mmsghdr *messages, unsigned count, int flags, mover *move) {
  unsigned done = 0;
  for (; done < count; done++) {
    if (done && move == receive && !poll_descriptor(fd, POLLIN)) break;
    long size = move(fd, &messages[done].msg_hdr, flags);
    if (size < 0) return done ?: size;
    messages[done].msg_len = size;
  }
  return done;
}

static int flags_of(const struct call *call) {
  switch (call->number) {
  case SYS_recvmsg:
  case SYS_sendmsg: return (int)call->argument[2];
  case SYS_recvfrom:
  case SYS_sendto:
  case SYS_recvmmsg:
  case SYS_sendmmsg: return (int)call->argument[3];
  default: return 0;
  }
}

/* Brings every form of the call to that of recvmsg. */
static long move_on_socket(const struct call *call, mover *move) {
  const long *a = call->argument;
  int fd = (int)a[0], flags = flags_of(call);
  struct iovec part = {(void *)a[1], a[2]};
  struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
  socklen_t *name_size = call->number == SYS_recvfrom && a[4] ? (socklen_t *)a[5] : NULL;
  switch (call->number) {
  case SYS_recvmsg:
  case SYS_sendmsg: return a[1] ? move(fd, (struct msghdr *)a[1], flags) : -EFAULT;
  case SYS_recvmmsg:
  case SYS_sendmmsg: return a[1] ? move_many(fd, (void *)a[1], a[2], flags, move) : -EFAULT;
  case SYS_readv:
  case SYS_writev:
    if ((size_t)a[2] > IOV_MAX || (a[2] && !a[1])) return a[1] ? -EINVAL : -EFAULT;
    message = (struct msghdr){.msg_iov = (struct iovec *)a[1], .msg_iovlen = a[2]};
    break;
  case SYS_recvfrom:
  case SYS_sendto:
    message.msg_name = (void *)a[4];
    message.msg_namelen = call->number == SYS_sendto ? a[5] : name_size ? *name_size : 0;
    break;
  default: break;
  }
  if (a[2] < 0) return -EFAULT;
  long result = move(fd, &message, flags);
  if (name_size && result >= 0) *name_size = message.msg_namelen;
  return result;
}

static long transfer(struct call *call, bool writes) {
  struct file *file = file_of(call->argument[0]);
  if (!file) return pass_on(call);
  if (file->kind == FILE_SOCKET) return move_on_socket(call, writes ? send_away : receive);
  if (file->kind == FILE_CHANNEL)
    return channels_transfer(call, file, writes, !(flags_of(call) & MSG_DONTWAIT));
  return file->kind == FILE_TIMER && call->number == SYS_read ? timers_read(file, call) : -EINVAL;
}

long transfer_in(struct call *call) { return transfer(call, false); }
long transfer_out(struct call *call) { return transfer(call, true); }

/* Only moves on in the file. */
long transfer_file(struct call *call) {
  const long *a = call->argument;
  const struct file *file = file_of_kind(a[0], FILE_SOCKET);
  if (!file) return pass_on(call);
  if (!file->socket.has_peer || file->socket.has_shut_writing) return -EPIPE;
  struct stat status;
  off_t *given = (off_t *)a[2];
  long error = PASS_ON(call, fstat, a[1], (long)&status);
  if (error || !S_ISREG(status.st_mode)) return error ?: -EINVAL;
  off_t offset = given ? *given : PASS_ON(call, lseek, a[1], 0, SEEK_CUR);
  if (offset < 0) return -EINVAL;
  long size = offset < status.st_size ? (long)lesser(a[3], status.st_size - offset) : 0;
  if (given)
    *given += size;
  else
    PASS_ON(call, lseek, a[1], size, SEEK_CUR);
  return size;
}

/* Programs fall back on read and write where a file cannot splice. */
long transfer_splice(struct call *call) {
  return file_of_kind(call->argument[0], FILE_SOCKET) ||
                 file_of_kind(call->argument[2], FILE_SOCKET)
             ? -EINVAL
             : pass_on(call);
}
