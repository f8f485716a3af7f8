/* The open files that the layer keeps, or keeps an eye on.
 *
 * Sockets, epoll sets and timers exist only here, in private memory, so a fork copies them and a
 * reset puts them back. The kernel holds an idle *placeholder* for each, which takes up its
 * descriptor's number. A *channel* is a real pipe or the like, on which a thread could block. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_FILES_H
#define RETTOKEN_EXECUTOR_SOCKETS_FILES_H

#include "executor/sockets/address.h"
#include "executor/sockets/calls.h"

enum { MOST_FILES = 512, MOST_DESCRIPTORS = 4096 };

enum file_kind { FILE_SOCKET, FILE_EPOLL, FILE_TIMER, FILE_CHANNEL };

struct socket {
  int family, type, protocol;
  bool is_bound, is_listening;
  bool is_awaited;    /* the program has looked for a client here */
  bool has_client;    /* the client connects, or sends its datagrams, to this one */
  bool is_connection; /* it has come from accept */
  bool has_peer;      /* it is connected to the client */
  bool has_shut_reading, has_shut_writing;
  struct address name;
  unsigned option_count;
  struct socket_option {
    short level, name;
    int value;
  } options[16];
};

struct file {
  unsigned descriptors; /* how many lead here; 0 if the slot is free */
  enum file_kind kind;
  bool nonblocking; /* but a channel's flag is the kernel's */
  unsigned changes; /* counts what may have been an edge, for EPOLLET */
  union {
    struct socket socket;
    struct {
      int64_t deadline, interval;
      clockid_t clock;
      bool is_old; /* it was set before the snapshot */
    } timer;
    struct file *peer; /* of a channel: the end whose writes are read here, or NULL */
    size_t next_entry; /* of an epoll set: where the next wait begins to look */
  };
};

extern struct file files[MOST_FILES];
extern size_t file_count; /* of slots; some may be free */
#define FOR_EACH_FILE(file, wanted)                                                                \
  for (struct file *file = files; file < files + file_count; file++)                               \
    if (file->descriptors && file->kind == (wanted))

/* NULL for any other descriptor. */
struct file *file_of(long fd);
struct file *file_of_kind(long fd, enum file_kind kind);
/* One of the file's descriptors, or -1. */
int file_descriptor(const struct file *file);

/* Takes the result of a call that has made a descriptor. Returns it, or closes it and returns an
 * error if there is no room. `flags` may hold O_NONBLOCK. */
long files_add(struct call *origin, long result, enum file_kind kind, int flags);

/* The client's connection, if this process has it open. */
struct file *files_connection(void);
bool files_connection_is_inherited(void);
void files_close_channels(void);

/* In poll.c. What a file that is no channel is ready for, as poll tells it. */
unsigned poll_file(struct file *file, unsigned wanted);
/* Any descriptor, likewise. */
unsigned poll_descriptor(int fd, unsigned wanted);
/* Waits until the descriptor is ready, unless `may_wait` is false. Returns 0, or an error. */
long poll_await(int fd, unsigned wanted, bool may_wait);
/* Waits for up to `length` until `collect` returns a count or an error, and returns that. */
struct wait;
long poll_until(struct wait *wait, int64_t length, long (*collect)(struct wait *));

/* In epoll.c. */
bool epoll_has_events(const struct file *set);
/* Call when a descriptor has been closed. `file` is what it led to, or NULL. */
void epoll_forget(int fd, const struct file *file);

/* In timers.c. The next deadline that has not come yet, or NEVER. */
int64_t timers_next(bool old_too);
long timers_read(struct file *timer, const struct call *call);

/* In channels.c. */
long channels_transfer(struct call *call, struct file *channel, bool writes, bool may_wait);
void channels_note_use(const struct file *channel);
/* What the snapshot's channels hold is shared by all runs, so it is put back before each. */
void channels_save(void);
void channels_restore(void);

#endif
