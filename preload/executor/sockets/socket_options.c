/* Options of sockets. Any may be set, and is read back; only those for ancillary data do anything.
 */
#include "executor/sockets/network.h"

#include <netinet/tcp.h>
#include <string.h>

enum { BUFFER_BYTES = 212992, SEGMENT_BYTES = 65483, HOPS = 64 };

static size_t place_of(const struct socket *socket, int level, int name) {
  size_t i = 0;
  while (i < socket->option_count &&
         (socket->options[i].level != level || socket->options[i].name != name))
    i++;
  return i;
}

int socket_option(const struct socket *socket, int level, int name) {
  size_t place = place_of(socket, level, name);
  return place < socket->option_count ? socket->options[place].value : 0;
}

long socket_options_set(struct call *call) {
  const long *a = call->argument;
  struct file *file = file_of_kind(a[0], FILE_SOCKET);
  if (!file) return pass_on(call);
  struct socket *socket = &file->socket;
  struct socket_option option = {(short)a[1], (short)a[2], 0};
  if (a[3]) memcpy(&option.value, (void *)a[3], lesser((socklen_t)a[4], sizeof option.value));
  size_t place = place_of(socket, option.level, option.name);
  if (place == COUNT_OF(socket->options)) return 0;
  socket->options[place] = option;
  socket->option_count += place == socket->option_count;
  return 0;
}

static int value_of(const struct socket *socket, int level, int name) {
  int set = socket_option(socket, level, name);
  if (level == IPPROTO_TCP && name == TCP_MAXSEG) return set ?: SEGMENT_BYTES;
  if ((level == IPPROTO_IP && name == IP_TTL) ||
      (level == IPPROTO_IPV6 && name == IPV6_UNICAST_HOPS))
    return set ?: HOPS;
  if (level != SOL_SOCKET) return set;
  switch (name) {
  case SO_TYPE: return socket->type;
  case SO_DOMAIN: return socket->family;
  case SO_PROTOCOL: return socket->protocol;
  case SO_ACCEPTCONN: return socket->is_listening;
  case SO_RCVBUF:
  case SO_SNDBUF: return set ?: BUFFER_BYTES;
  case SO_RCVLOWAT:
  case SO_SNDLOWAT: return set ?: 1;
  default: return set;
  }
}

long socket_options_get(struct call *call) {
  const long *a = call->argument;
  const struct file *file = file_of_kind(a[0], FILE_SOCKET);
  if (!file) return pass_on(call);
  int level = (int)a[1], name = (int)a[2];
  socklen_t *room = (socklen_t *)a[4];
  if (!room || (*room && !a[3])) return -EFAULT;
  union {
    struct tcp_info info;
    struct ucred peer;
    int number;
  } answer = {.info = {0}};
  answer.number = value_of(&file->socket, level, name);
  size_t size = sizeof answer.number;
  if (level == SOL_SOCKET && name == SO_PEERCRED) {
    answer.peer = (struct ucred){1, SYS(geteuid, 0), SYS(getegid, 0)};
    size = sizeof answer.peer;
  } else if (level == SOL_SOCKET && name == SO_LINGER) {
    size = sizeof(struct linger);
  } else if (level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO)) {
    size = sizeof(struct timeval);
  } else if (level == IPPROTO_TCP && name == TCP_INFO) {
    answer.info.tcpi_state = file->socket.is_listening ? TCP_LISTEN : TCP_ESTABLISHED;
    size = sizeof answer.info;
  } else if (level == IPPROTO_IP && name == IP_OPTIONS) {
    size = 0;
  } else if (level == SOL_SOCKET && (name == SO_PEERSEC || name == SO_PEERGROUPS)) {
    return -ENOPROTOOPT;
  }
  memcpy((void *)a[3], &answer, *room = lesser(*room, size));
  return 0;
}
