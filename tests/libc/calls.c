/* Runs every row of calls.def, each time in a child: first with buffers that fit exactly, then once
 * for each of those buffers with that one an element short.
 *
 * With the argument "legal" only the first run is made. The output for a run is "@ SHORT ROW", the
 * access that should be reported, the report or else a digest of the results, and the status.
 */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <obstack.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#define OPAQUE __attribute__((noipa))

/* Elements by which the compiler underrates each output buffer, so that only _chk can object. */
#ifndef UNDERRATED
#define UNDERRATED 0
#endif

enum { NONE = -1, MAX_BUFFERS = 8 };
enum role { INPUT, OUTPUT, VARYING_OUTPUT };

static struct {
  char *start;
  size_t size;
  enum role role;
} buffers[MAX_BUFFERS];
static int buffer_count, short_buffer, *shared_count;

static void *buffer(size_t size, size_t unit, enum role role, const void *contents) {
  if (buffer_count == short_buffer) {
    size -= unit;
    dprintf(STDERR_FILENO, "expect %s\n", role == INPUT ? "READ" : "WRITE");
  }
  char *start = malloc(size);
  if (contents)
    memcpy(start, contents, size);
  else
    memset(start, 0, size);
  buffers[buffer_count].start = start;
  buffers[buffer_count].size = size;
  buffers[buffer_count].role = role;
  if (++buffer_count > *shared_count) *shared_count = buffer_count;
  return start;
}

OPAQUE __attribute__((alloc_size(1))) static void *
rated_buffer(size_t rating, size_t size, size_t unit, enum role role, const void *contents) {
  return buffer(size, unit, role, contents);
}

OPAQUE static size_t n(size_t value) { return value; }

#define rated(type, count, role, contents)                                                         \
  ((type *)rated_buffer(((count)-UNDERRATED) * sizeof(type), (count) * sizeof(type), sizeof(type), \
                        role, contents))
#define out(count) rated(char, count, OUTPUT, NULL)
#define wout(count) rated(wchar_t, count, OUTPUT, NULL)
#define varying(count) rated(char, count, VARYING_OUTPUT, NULL)
#define holding(type, count, text) rated(type, count, OUTPUT, (type[count]){text})
#define object(type) ((type *)buffer(sizeof(type), 1, VARYING_OUTPUT, NULL))
#define value(type) ((type *)buffer(sizeof(type), 1, OUTPUT, NULL))
#define given(type, ...) ((type *)buffer(sizeof(type), 1, INPUT, &(type){__VA_ARGS__}))
#define in(text) buffer(n(sizeof text), sizeof *text, INPUT, text)
#define unterminated(text) buffer(n(sizeof text - sizeof *text), sizeof *text, INPUT, text)

/* A size argument that the call does not use up. A fortified build may not overstate it. */
#ifdef _FORTIFY_SOURCE
#define offer(count) n(count)
#else
#define offer(count) n((count) + 1000)
#endif

/* Calls a symbol that the headers would rename, expand inline or not declare. */
#define symbol(type, name)                                                                         \
  ({                                                                                               \
    extern type exact_##name() __asm__(#name);                                                     \
    exact_##name;                                                                                  \
  })

/* A va_list of words, laid out as if the registers were used up. */
#define words(...) ((va_list){{48, 176, (void *[]){__VA_ARGS__}, NULL}})
#define list(...) ((struct iovec[]){__VA_ARGS__})

static int order(const void *a, const void *b) { return *(char *)a - *(char *)b; }

/* A socket with "hello\n" waiting, from a peer whose address takes NAME_SIZE bytes. */
enum { NAME_SIZE = 8 };
static int connected(void) {
  int fds[2];
  sa_family_t family = AF_UNIX;
  socketpair(AF_UNIX, SOCK_DGRAM, 0, fds);
  for (int i = 0; i < 2; i++) bind(fds[i], (struct sockaddr *)&family, sizeof family);
  write(fds[1], "hello\n", 6);
  return fds[0];
}

/* A socket with a connection waiting, from such a peer. */
static int listening(void) {
  int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  struct sockaddr name = {AF_UNIX};
  socklen_t size = sizeof name;
  bind(server, &name, sizeof name.sa_family);
  bind(client, &name, sizeof name.sa_family);
  listen(server, 1);
  getsockname(server, &name, &size);
  connect(client, &name, size);
  return server;
}

/* A terminal. Its name varies, so a buffer for it is sized by asking. */
static int terminal(void) {
  int fd = posix_openpt(O_RDWR | O_NOCTTY);
  unlockpt(fd);
  return fd;
}

static size_t host_name_size(void) {
  struct utsname names;
  uname(&names);
  return strlen(names.nodename) + 1;
}

static struct obstack *new_obstack(void) {
  static struct obstack stack;
  obstack_specify_allocation(&stack, 0, 0, malloc, free);
  return &stack;
}

static void feed(const char *text) {
  ftruncate(STDIN_FILENO, 0);
  pwrite(STDIN_FILENO, text, strlen(text), 0);
}

static const struct tm new_year = {.tm_mday = 1, .tm_year = 100};

#define JOIN(a, b) a##b
#define NUMBERED(a, b) JOIN(a, b)
#define ROW(...) NAMED_ROW(NUMBERED(row_, __COUNTER__), __VA_ARGS__)
#define NAMED_ROW(name, ...)                                                                       \
  static long name(void) {                                                                         \
    return (long)({ __VA_ARGS__; });                                                               \
  }                                                                                                \
  static const struct row NUMBERED(name, _entry)                                                   \
      __attribute__((section("rows"), used)) = {name, #__VA_ARGS__};
struct row {
  long (*run)(void);
  const char *text;
};
extern const struct row __start_rows[], __stop_rows[];

#include "calls.def"

static void print_bytes(const char *bytes, size_t size) {
  fputc(' ', stderr);
  for (size_t i = 0; i < size && i < 64; i++) fprintf(stderr, "%02x", (unsigned char)bytes[i]);
}

static void print_result(long result, int error) {
  for (int i = 0; i < buffer_count; i++)
    if ((size_t)((char *)result - buffers[i].start) <= buffers[i].size)
      result = 1000 * (i + 1) + ((char *)result - buffers[i].start);
  fprintf(stderr, "result %ld errno %d", result > UINT_MAX ? UINT_MAX : result, error);
  for (int i = 0; i < buffer_count; i++)
    if (buffers[i].role != VARYING_OUTPUT) print_bytes(buffers[i].start, buffers[i].size);
  char printed[64];
  fflush(stdout);
  ssize_t size = pread(STDOUT_FILENO, printed, sizeof printed, 0);
  print_bytes(printed, size < 0 ? 0 : size);
  fputc('\n', stderr);
}

static void run(const struct row *row, int shortened) {
  dprintf(STDERR_FILENO, "@ %d %s\n", shortened, row->text);
  if (!fork()) {
    short_buffer = shortened;
    dup2(memfd_create("input", 0), STDIN_FILENO);
    dup2(memfd_create("output", 0), STDOUT_FILENO);
    feed("hello\n");
    errno = EDOM;
    long result = row->run();
    print_result(result, errno);
    /* free would notice a redzone that the call has damaged. */
    for (int i = 0; i < buffer_count; i++) free(buffers[i].start);
    _exit(0);
  }
  int status;
  wait(&status);
  dprintf(STDERR_FILENO, "status %d\n", status);
}

int main(int argc, char **argv) {
  bool legal_only = argc > 1 && !strcmp(argv[1], "legal");
  shared_count = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  setlocale(LC_ALL, "C.UTF-8");
  symlink("/dev/null", "link");
  for (const struct row *row = __start_rows; row < __stop_rows; row++) {
    *shared_count = 0;
    run(row, NONE);
    for (int i = 0, count = *shared_count; i < count && !legal_only; i++) run(row, i);
  }
}
