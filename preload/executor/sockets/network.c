#include "executor/sockets/network.h"

#include "executor/sockets/client.h"
#include "executor/sockets/idle.h"

#include <linux/sockios.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>

enum { FIRST_FREE_PORT = 32768, TYPE_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

static unsigned free_port = FIRST_FREE_PORT;

/* For messages. It outlasts the sockets, which a program closes as it exits. */
static struct listener {
  struct address name;
  int type;
} listeners[8];
static size_t listener_count;
static bool has_listened; /* on the socket that the option names */

/* A Unix socket without a name reaches nothing, even in a program that is not watched. */
static long open_socket(struct call *call, int flags) {
  long fd = PASS_ON(call, socket, AF_UNIX, SOCK_STREAM | (flags & SOCK_CLOEXEC));
  return files_add(call, fd, FILE_SOCKET, flags);
}

long network_socket(struct call *call) {
  int family = (int)call->argument[0], flags = (int)call->argument[1] & TYPE_FLAGS;
  int type = (int)call->argument[1] & ~TYPE_FLAGS, protocol = (int)call->argument[2];
  /* Through this one libc and servers ask the kernel for the machine's addresses. */
  if (family == AF_NETLINK) return files_add(call, pass_on(call), FILE_CHANNEL, 0);
  if (family != AF_INET && family != AF_INET6 && family != AF_UNIX) return -EAFNOSUPPORT;
  if (type < SOCK_STREAM || type > SOCK_SEQPACKET) return -EINVAL;
  if (!protocol && family != AF_UNIX) protocol = type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
  long fd = open_socket(call, flags);
  if (fd >= 0)
    file_of(fd)->socket = (struct socket){family, type, protocol, .name = address_empty(family)};
  return fd;
}

static struct socket *socket_of(const struct call *call) {
  struct file *file = file_of_kind(call->argument[0], FILE_SOCKET);
  return file ? &file->socket : NULL;
}

static void take_name(struct socket *socket, const struct address *name) {
  socket->name = *name;
  socket->is_bound = true;
  if (name->family != AF_UNIX && !name->v4.sin_port) socket->name.v4.sin_port = htons(free_port++);
}

static void note_listener(const struct socket *socket) {
  if (!in_start_up || socket->type == SOCK_RAW) return;
  has_listened |= address_is_endpoint(&socket->name, socket->type);
  for (const struct listener *old = listeners; old < listeners + listener_count; old++)
    if (socket->family != AF_UNIX && old->name.family != AF_UNIX && old->type == socket->type &&
        old->name.v4.sin_port == socket->name.v4.sin_port)
      return;
  if (listener_count < COUNT_OF(listeners))
    listeners[listener_count++] = (struct listener){socket->name, socket->type};
}

bool network_list_listeners(struct text *text) {
  for (size_t i = 0; i < listener_count; i++) {
    text_add(text, "%s", !i ? "" : i + 1 < listener_count ? ", " : " and ");
    address_describe(text, &listeners[i].name, listeners[i].type);
  }
  return has_listened;
}

bool network_choose_listener(void) {
  FOR_EACH_FILE(file, FILE_SOCKET) if (file->socket.has_client) return true;
  FOR_EACH_FILE(file, FILE_SOCKET) {
    struct socket *socket = &file->socket;
    if (socket->is_awaited && socket->type != SOCK_RAW &&
        address_is_endpoint(&socket->name, socket->type))
      return socket->has_client = true;
  }
  return false;
}

/* A real socket, such as one that the program has inherited, may talk only to the kernel. */
static long pass_on_if_harmless(struct call *call) {
  sa_family_t family = AF_UNSPEC;
  call_read(&family, call->argument[1], sizeof family);
  return family == AF_NETLINK || family == AF_UNSPEC ? pass_on(call) : -ENETUNREACH;
}

long network_bind(struct call *call) {
  struct socket *socket = socket_of(call);
  if (!socket) return pass_on_if_harmless(call);
  struct address name;
  long error = address_take(&name, socket->family, call->argument[1], call->argument[2]);
  if (error || socket->is_bound) return error ?: -EINVAL;
  take_name(socket, &name);
  if (!socket_takes_connections(socket)) note_listener(socket);
  return 0;
}

long network_listen(struct call *call) {
  struct socket *socket = socket_of(call);
  if (!socket) return pass_on(call);
  if (!socket_takes_connections(socket)) return -EOPNOTSUPP;
  if (socket->is_connection || (!socket->is_bound && socket->family == AF_UNIX)) return -EINVAL;
  if (!socket->is_bound) take_name(socket, &socket->name);
  socket->is_listening = true;
  note_listener(socket);
  return 0;
}

long network_refusal(const struct address *address, bool connects) {
  if (address->family == AF_UNIX) return address->local.sun_path[0] ? -ENOENT : -ECONNREFUSED;
  return connects && address_is_loopback(address) ? -ECONNREFUSED : -ENETUNREACH;
}

long network_connect(struct call *call) {
  struct socket *socket = socket_of(call);
  if (!socket) return pass_on_if_harmless(call);
  if (socket->is_connection || socket->is_listening) return -EISCONN;
  if (call->argument[1] && *(const sa_family_t *)call->argument[1] == AF_UNSPEC) {
    socket->has_peer = false;
    return 0;
  }
  struct address peer;
  long error = address_take(&peer, socket->family, call->argument[1], call->argument[2]);
  if (error) return error;
  if (socket_takes_connections(socket) || !address_is_client(&peer))
    return network_refusal(&peer, socket_takes_connections(socket));
  struct address reached = address_reached(&socket->name);
  take_name(socket, &reached);
  socket->has_peer = true;
  return 0;
}

long network_accept(struct call *call) {
  const long *a = call->argument;
  const struct file *listener = file_of_kind(a[0], FILE_SOCKET);
  if (!listener) return pass_on(call);
  int flags = call->number == SYS_accept4 ? (int)a[3] : 0;
  if (!socket_takes_connections(&listener->socket)) return -EOPNOTSUPP;
  if (!listener->socket.is_listening || (flags & ~TYPE_FLAGS)) return -EINVAL;
  long fd = poll_await((int)a[0], POLLIN, !listener->nonblocking);
  if (fd == 0 && !listener->socket.is_listening) return -EINVAL;
  if (fd < 0 || (fd = open_socket(call, flags)) < 0) return fd;
  struct socket *socket = &file_of(fd)->socket;
  *socket = listener->socket;
  socket->is_listening = socket->is_awaited = socket->has_client = false;
  socket->is_connection = socket->has_peer = true;
  socket->name = address_reached(&socket->name);
  struct address peer = address_of_client(&socket->name);
  address_give(&peer, (void *)a[1], (socklen_t *)a[2]);
  client_accept();
  idle_note_progress();
  return fd;
}

long network_shutdown(struct call *call) {
  struct socket *socket = socket_of(call);
  if (!socket) return pass_on(call);
  unsigned how = call->argument[1];
  if (how > SHUT_RDWR) return -EINVAL;
  if (!socket->has_peer && !socket->is_listening) return -ENOTCONN;
  socket->has_shut_reading |= how != SHUT_WR;
  socket->has_shut_writing |= how != SHUT_RD;
  socket->is_listening &= how == SHUT_WR;
  file_of(call->argument[0])->changes++;
  return 0;
}

long network_name(struct call *call) {
  const struct socket *socket = socket_of(call);
  if (!socket) return pass_on(call);
  bool of_peer = call->number == SYS_getpeername;
  if (of_peer && !socket->has_peer) return -ENOTCONN;
  if (!call->argument[1] || !call->argument[2]) return -EFAULT;
  struct address address = of_peer ? address_of_client(&socket->name) : socket->name;
  address_give(&address, (void *)call->argument[1], (socklen_t *)call->argument[2]);
  return 0;
}

/* Questions about the machine's interfaces go to a real socket, which is used for nothing else. */
static long ask_of_interface(const struct call *call) {
  long fd = SYS(socket, AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return fd;
  long result = call_make_with(call, 0, fd);
  SYS(close, fd);
  return result;
}

long network_ioctl(const struct socket *socket, const struct call *call) {
  int *answer = (int *)call->argument[2];
  switch ((unsigned)call->argument[1]) {
  case FIONREAD:
    if (socket->is_listening) return -EINVAL;
    *answer = (int)transfer_available(socket);
    return 0;
  case SIOCOUTQ:
  case SIOCOUTQNSD:
  case SIOCATMARK: return *answer = 0;
  case FIOASYNC:
  case FIOSETOWN:
  case SIOCSPGRP: return 0;
  case SIOCGIFNAME:
  case SIOCGIFCONF:
  case SIOCGIFFLAGS:
  case SIOCGIFADDR:
  case SIOCGIFDSTADDR:
  case SIOCGIFBRDADDR:
  case SIOCGIFNETMASK:
  case SIOCGIFMETRIC:
  case SIOCGIFMTU:
  case SIOCGIFHWADDR:
  case SIOCGIFINDEX: return ask_of_interface(call);
  default: return -ENOTTY;
  }
}
