/* The addresses of sockets. None of them is ever given to the kernel. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_ADDRESS_H
#define RETTOKEN_EXECUTOR_SOCKETS_ADDRESS_H

#include "common/text.h"

#include <netinet/in.h>
#include <sys/un.h>

struct address {
  socklen_t size;
  union {
    sa_family_t family;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char terminated[sizeof(struct sockaddr_un) + 1];
  };
};

/* The address of a socket that is not bound. */
struct address address_empty(int family);
/* Copies one that the program has given. Returns 0, or an error. */
long address_take(struct address *address, int family, long pointer, socklen_t size);
/* Gives one to the program, as accept does, unless `pointer` is NULL. */
void address_give(const struct address *address, void *pointer, socklen_t *size);

/* For a socket that is bound to `bound`: where the client has reached it, and where from. */
struct address address_reached(const struct address *bound);
struct address address_of_client(const struct address *bound);
bool address_is_client(const struct address *address);
bool address_is_loopback(const struct address *address);

/* Whether a socket of this type and address is the one that the option names. */
bool address_is_endpoint(const struct address *address, int type);
/* Whether two names of files are the same, relative to the working folder. */
bool address_paths_equal(const char *a, const char *b);
/* Adds it as the option would name it. */
void address_describe(struct text *text, const struct address *address, int type);

#endif
