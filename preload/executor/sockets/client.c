#include "executor/sockets/client.h"

#include "base/process.h"
#include "server/descriptors.h"
#include "server/input.h"
#include "server/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

enum { LONGEST_INPUT = 64 << 20, HIGH_DESCRIPTOR = 200 };

struct endpoint endpoint;

static struct client {
  struct range unread;
  bool waiting, has_hung_up, was_read;
} *volatile client;

static bool has_server, reads_stdin, knows_input;
static int source = -1; /* the input's descriptor, unless only the server knows where it is */
static char *buffer;

static void silence_stdin(void) {
  long null = SYS(open, "/dev/null", O_RDONLY);
  if (null <= 0) return;
  SYS(dup2, null, 0);
  SYS(close, null);
}

static void open_source(void) {
  long fd = reads_stdin ? SYS(dup, 0) : SYS(open, options.input, O_RDONLY);
  source =
      has_server ? descriptors_make_own(fd) : (int)SYS(fcntl, fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
  if (source < 0)
    sys_fatal("cannot open %s, which is to be the client's data (error %ld)",
              reads_stdin ? "the standard input" : options.input, fd < 0 ? -fd : EMFILE);
  if (!has_server) SYS(close, fd);
  if (reads_stdin) silence_stdin();
}

void client_start(bool under_server) {
  has_server = under_server;
  reads_stdin = !options.input[0] && (!has_server || input_is_stdin());
  client = sys_map(sizeof *client, true);
  buffer = sys_map(LONGEST_INPUT + 1, true);
  if (!client || !buffer) sys_fatal("no memory for socket=");
  /* A tool that only asks for the map's size gives no input, so that is no error yet. */
  knows_input = !has_server || input_prepare_contents();
  if (reads_stdin || !has_server) open_source();
}

void client_lend_stdin(bool lend) {
  if (reads_stdin && lend) SYS(dup2, source, 0);
  if (reads_stdin && !lend) silence_stdin();
}

bool client_is_hidden(int fd) {
  return fd >= 0 && (fd == source || (has_server && descriptors_kind(fd) == DESCRIPTOR_OWN));
}

/* A fuzzer's file is read in one piece, and by hand the input may be a pipe. */
static struct range read_source(void) {
  if (!has_server && SYS(ioctl, source, TIOCGWINSZ, &(struct winsize){0}) == 0)
    message_warn(
        "the server waits for its client; type the data and Ctrl-D, or give a file with <");
  long size = has_server ? SYS(pread64, source, buffer, LONGEST_INPUT + 1, 0) : 0;
  for (long got = !has_server; got && size >= 0;) {
    got = SYS(read, source, buffer + size, LONGEST_INPUT + 1 - size);
    if (got != -EINTR) size = got < 0 ? got : size + got;
  }
  if (size < 0) sys_fatal("cannot read the input (error %ld); give a file or a pipe", -size);
  if (size > LONGEST_INPUT)
    sys_fatal("the input is too long for socket=; it takes up to %d MB", LONGEST_INPUT >> 20);
  return (struct range){(uintptr_t)buffer, (uintptr_t)buffer + size};
}

void client_arrive(void) {
  if (!knows_input)
    sys_fatal("socket= cannot find the input; if the fuzzer writes it to a file, add input=FILE");
  bool is_shared = has_server && shared->shared_input;
  struct range input = is_shared || source < 0 ? input_contents() : read_source();
  if (input.start == input.end && !is_shared && source < 0 && options.input[0] &&
      SYS(access, options.input, R_OK) != 0)
    sys_fatal("cannot read input=%s; if the server changes its user or folder, leave that option "
              "out, and have the fuzzer give the input on stdin",
              options.input);
  *client = (struct client){.unread = input, .waiting = true};
}

bool client_is_waiting(void) { return client->waiting; }
void client_accept(void) { client->waiting = false; }

struct range client_data(void) {
  return client->unread;
}

void client_consume(size_t size) {
  client->unread.start += size;
  client->was_read = true;
  if (client->unread.start == client->unread.end) client->waiting = false;
}

bool client_was_ignored(void) {
  return !client->was_read && client->unread.start != client->unread.end;
}

bool client_hang_up(void) {
  return !__atomic_exchange_n(&client->has_hung_up, true, __ATOMIC_SEQ_CST);
}

bool client_has_hung_up(void) { return client->has_hung_up; }
