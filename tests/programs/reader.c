// reader WAY [FILE]: copies its input to stdout, reading it in the named way.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static char data[1 << 18];
static const char *path;
static long size;

static int input(void) { return path ? open(path, O_RDONLY) : STDIN_FILENO; }
static long slurp(int fd) { return read(fd, data, sizeof data); }
static long size_of(int fd) {
  struct stat status;
  CHECK(fstat(fd, &status) == 0 && S_ISREG(status.st_mode));
  return status.st_size;
}

static void way_read(void) { size = slurp(input()); }
static void way_pieces(void) {
  for (long fd = input(), got; (got = read(fd, data + size, size / 2 + 1)) > 0;) size += got;
}
static void way_getc(void) {
  FILE *file = path ? fopen(path, "r") : stdin;
  for (int byte; (byte = getc(file)) != EOF;) data[size++] = byte;
}
static void way_ftell(void) {
  FILE *file = path ? freopen(path, "r", stdin) : stdin;
  fseek(file, 0, SEEK_END), size = ftell(file), rewind(file);
  CHECK((long)fread(data, 1, size, file) == size);
}
static void way_fstat(void) {
  int fd = input();
  size = size_of(fd);
  CHECK(pread(fd, data, size, 0) == size && lseek(fd, 0, SEEK_CUR) == 0);
}
static void way_stat_first(void) {
  struct stat status;
  CHECK(stat(path ?: "/dev/stdin", &status) == 0);
  size = read(input(), data, status.st_size);
  CHECK(size == status.st_size);
}
static void way_mmap(void) {
  int fd = input();
  if ((size = size_of(fd))) memcpy(data, mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0), size);
}
static void way_readv(void) {
  size = readv(input(), (struct iovec[]){{data, 2}, {data + 2, sizeof data - 2}}, 2);
}
static void way_dup(void) {
  int fd = input(), copy = dup(fd);
  size = read(fd, data, 1);
  close(fd);
  size += read(copy, data + size, sizeof data - size);
}
static void way_twice(void) {
  int fd = input();
  slurp(fd);
  size = slurp(open(path ?: "/dev/stdin", O_RDONLY));
}
static void way_other_name(void) {
  size = slurp(path ? openat(open(".", O_PATH), basename(path), O_RDONLY)
                    : open("/proc/self/fd/0", O_RDONLY));
}
static void way_raw(void) {
  size = syscall(SYS_read, path ? syscall(SYS_open, path, O_RDONLY) : 0, data, sizeof data);
}
static void way_ioctl(void) {
  int fd = input(), ready;
  CHECK(!isatty(fd) && poll(&(struct pollfd){fd, POLLIN}, 1, 0) == 1);
  CHECK(ioctl(fd, FIONREAD, &ready) == 0 && (size = slurp(fd)) == ready);
}
static void way_sendfile(void) {
  int copy = memfd_create("copy", 0);
  CHECK(sendfile(copy, input(), NULL, sizeof data) >= 0);
  size = pread(copy, data, sizeof data, 0);
}
static void *in_thread(void *unused) { return way_read(), NULL; }
static void way_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
}
static void way_child(void) {
  if (path) setenv("INPUT", path, 1);
  CHECK(system(path ? "cat \"$INPUT\"" : "cat") == 0);
}
static void way_exec(void) { execlp("cat", "cat", path, NULL); }

int main(int argc, char **argv) {
  path = argv[2];
#define WAY(name)                                                                                  \
  if (!strcmp(argv[1], #name)) way_##name()
  WAY(read);
  WAY(pieces);
  WAY(getc);
  WAY(ftell);
  WAY(fstat);
  WAY(stat_first);
  WAY(mmap);
  WAY(readv);
  WAY(dup);
  WAY(twice);
  WAY(other_name);
  WAY(raw);
  WAY(ioctl);
  WAY(sendfile);
  WAY(thread);
  WAY(child);
  WAY(exec);
  return write(STDOUT_FILENO, data, size) != size;
}
