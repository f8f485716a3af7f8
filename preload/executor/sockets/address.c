#include "executor/sockets/address.h"

#include "executor/sockets/client.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum { CLIENT_PORT = 49731 };

struct address address_empty(int family) {
  struct address address = {.terminated = {0}};
  address.family = family;
  address.size = family == AF_INET    ? sizeof address.v4
                 : family == AF_INET6 ? sizeof address.v6
                                      : sizeof address.family;
  return address;
}

long address_take(struct address *address, int family, long pointer, socklen_t size) {
  *address = address_empty(family);
  if (!pointer) return -EFAULT;
  if (family == AF_UNIX && size > sizeof address->local) return -EINVAL;
  if (size < (family == AF_INET6 ? offsetof(struct sockaddr_in6, sin6_scope_id) : address->size))
    return -EINVAL;
  if (family == AF_UNIX) address->size = size;
  memcpy(address->terminated, (const void *)pointer, lesser(size, address->size));
  /* Old programs leave the family out, and Linux lets them. */
  if (family == AF_INET && address->family == AF_UNSPEC) address->family = AF_INET;
  if (family == AF_UNIX && address->local.sun_path[0])
    address->size = sizeof address->family + strlen(address->local.sun_path) + 1;
  return address->family == family ? 0 : -EAFNOSUPPORT;
}

void address_give(const struct address *address, void *pointer, socklen_t *size) {
  if (!pointer || !size) return;
  memcpy(pointer, address->terminated, lesser(*size, address->size));
  *size = address->size;
}

struct address address_reached(const struct address *bound) {
  struct address address = *bound;
  if (address.family == AF_INET && !address.v4.sin_addr.s_addr)
    address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (address.family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
    address.v6.sin6_addr = (struct in6_addr)IN6ADDR_LOOPBACK_INIT;
  return address;
}

struct address address_of_client(const struct address *bound) {
  if (bound->family == AF_UNIX) return address_empty(AF_UNIX);
  struct address address = address_reached(bound);
  address.v4.sin_port = htons(CLIENT_PORT);
  return address;
}

bool address_is_client(const struct address *address) {
  return address->family != AF_UNIX && address->v4.sin_port == htons(CLIENT_PORT);
}

bool address_is_loopback(const struct address *address) {
  struct address reached = address_reached(address);
  return reached.family == AF_INET ? ntohl(reached.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                                   : IN6_IS_ADDR_LOOPBACK(&reached.v6.sin6_addr);
}

static const char *without_dots(const char *path) {
  while (text_starts_with(path, "./")) path += 2;
  return path;
}

static bool texts_equal(const char *a, const char *b) {
  return text_starts_with(a, b) && !a[strlen(b)];
}

bool address_paths_equal(const char *a, const char *b) {
  a = without_dots(a), b = without_dots(b);
  if ((*a == '/') == (*b == '/')) return texts_equal(a, b);
  const char *absolute = *a == '/' ? a : b, *relative = *a == '/' ? b : a;
  char folder[PATH_MAX];
  if (SYS(getcwd, folder, sizeof folder) <= 0 || !text_starts_with(absolute, folder)) return false;
  absolute += folder[1] ? strlen(folder) : 0;
  return *absolute == '/' && texts_equal(absolute + 1, relative);
}

bool address_is_endpoint(const struct address *address, int type) {
  if (address->family != AF_UNIX)
    return endpoint.kind == (type == SOCK_STREAM ? ENDPOINT_TCP : ENDPOINT_UDP) &&
           ntohs(address->v4.sin_port) == endpoint.port;
  const char *path = address->local.sun_path;
  if (endpoint.kind != ENDPOINT_UNIX) return false;
  if (!*path) return *endpoint.path == '@' && texts_equal(path + 1, endpoint.path + 1);
  return address_paths_equal(path, endpoint.path);
}

void address_describe(struct text *text, const struct address *address, int type) {
  const char *path = address->local.sun_path;
  if (address->family == AF_UNIX)
    text_add(text, "unix:%s%s", *path ? "" : "@", path + !*path);
  else
    text_add(text, "%s:%u", type == SOCK_STREAM ? "tcp" : "udp", ntohs(address->v4.sin_port));
}
