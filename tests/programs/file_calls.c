/* Changes files as its input says, one call a line, and prints each result.
 *
 * A line is a word and up to three arguments. A path that starts with % is relative to the folder
 * that `folder` has opened last. Descriptors are named by the slots 0 to 3. With BEFORE_SNAPSHOT,
 * the lines in that variable are carried out before a deferred snapshot. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static int slots[4] = {-1, -1, -1, -1}, folder = AT_FDCWD, source;
static const char *input;
static char *mapping;

/* The two arguments by which a call names a file. */
#define AT(path) (*(path) == '%' ? folder : AT_FDCWD), (path) + (*(path) == '%')
#define SLOT(word) slots[atoi(word) & 3]
#define CALL(name, expression)                                                                     \
  if (!strcmp(word, name)) return (expression)

static long number(const char *text) { return strtol(text, NULL, 0); }

static long keep_open(int *place, int fd) {
  if (fd < 0) return -1;
  if (*place >= 0) close(*place);
  *place = fd;
  return 0;
}

static long map(int fd) {
  struct stat status;
  if (fstat(fd, &status) != 0 || !status.st_size) return -1;
  mapping = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, fd, 0);
  return mapping == MAP_FAILED ? -1 : mprotect(mapping, status.st_size, PROT_READ | PROT_WRITE);
}

static long through_pipe(int fd, loff_t offset) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], "spliced", 7) != 7) abort();
  long result = splice(ends[0], NULL, fd, &offset, 7, 0);
  close(ends[0]);
  close(ends[1]);
  return result;
}

static long link_open_file(int fd, const char *path) {
  char alias[40];
  sprintf(alias, "/proc/self/fd/%d", fd);
  return linkat(AT_FDCWD, alias, AT(path), AT_SYMLINK_FOLLOW);
}

static long bind_to(const char *path) {
  struct sockaddr_un address = {AF_UNIX};
  strcpy(address.sun_path, path);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  long result = bind(fd, (struct sockaddr *)&address, sizeof address);
  close(fd);
  return result;
}

/* Waits for a client, and for its first byte. */
static long serve(const char *path) {
  struct sockaddr_un address = {AF_UNIX};
  strcpy(address.sun_path, path);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  if (bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, 1) != 0) return -1;
  return read(accept(fd, NULL, NULL), address.sun_path, 1);
}

static long nest(long depth, const char *name) {
  while (depth--)
    if (mkdir(name, 0700) != 0 || chdir(name) != 0 || mknod("file", 0600, 0) != 0) return -1;
  return 0;
}

static long make_many(long count) {
  for (char name[32]; count--;) {
    sprintf(name, "many%ld", count);
    int fd = creat(name, 0600);
    if (write(fd, name, 4) != 4 || close(fd) != 0) return -1;
  }
  return 0;
}

/* A sum over the names, modes and contents below a folder, as far as they can be read. */
static long digest(int parent, const char *name) {
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return 1;
  unsigned long sum = status.st_mode;
  for (const char *letter = name; *letter; letter++) sum = sum * 31 + *letter;
  int fd = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ? openat(parent, name, O_RDONLY) : -1;
  if (fd >= 0 && S_ISDIR(status.st_mode)) {
    DIR *entries = fdopendir(fd);
    for (struct dirent *entry; (entry = readdir(entries));)
      if (entry->d_name[0] != '.') sum += 7 * digest(fd, entry->d_name);
    closedir(entries);
  } else if (fd >= 0) {
    static char bytes[4096];
    for (long size; (size = read(fd, bytes, sizeof bytes)) > 0;)
      while (size) sum = sum * 31 + bytes[--size];
    close(fd);
  }
  return (long)(sum % 1000000007);
}

static long await(int child) {
  int status;
  return waitpid(child, &status, 0) == child ? status : -1;
}

/* Runs a program with no environment, and with its output in a file. */
static long spawn(char *program, char *argument, const char *output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child;
  errno = posix_spawn(&child, program, &actions, NULL, (char *[]){program, argument, NULL},
                      (char *[]){NULL});
  return errno ? -1 : await(child);
}

static long overflow(void) {
  volatile char *volatile block = malloc(8);
  return block[8];
}

static long call(const char *word, char *a, char *b, char *c) {
  const struct timespec times[2] = {{1000, 1}, {2000, 2}};
  if (!strcmp(a, "@@")) a = (char *)input;
  CALL("open", keep_open(&SLOT(c), openat(AT(a), (int)number(b), 0644)));
  CALL("folder", keep_open(&folder, openat(AT(a), O_PATH | O_DIRECTORY)));
  CALL("chdir", chdir(a));
  CALL("umask", (umask(number(a)), 0));
  CALL("dup", SLOT(b) < 0 || dup2(SLOT(a), SLOT(b)) < 0 ? -1 : 0);
  CALL("write", write(SLOT(a), b, strlen(b)));
  CALL("pwrite", pwrite(SLOT(a), "overwritten", 11, number(b)));
  CALL("seek", lseek(SLOT(a), number(b), SEEK_SET));
  CALL("tell", lseek(SLOT(a), 0, SEEK_CUR));
  CALL("ftruncate", ftruncate(SLOT(a), number(b)));
  CALL("allocate", fallocate(SLOT(a), 0, number(b), 5000));
  CALL("punch", fallocate(SLOT(a), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, number(b), 5000));
  CALL("map", map(SLOT(a)));
  CALL("store", ++*mapping);
  CALL("map_store", map(SLOT(a)) ?: ++*mapping & 127);
  CALL("sendfile", sendfile(SLOT(a), source, &(off_t){0}, 16));
  CALL("copy", copy_file_range(source, &(loff_t){0}, SLOT(a), &(loff_t){number(b)}, 16, 0));
  CALL("splice", through_pipe(SLOT(a), number(b)));
  CALL("fchmod", fchmod(SLOT(a), number(b)));
  CALL("futimens", futimens(SLOT(a), times));
  CALL("flink", link_open_file(SLOT(a), b));
  CALL("truncate", truncate(a, number(b)));
  CALL("unlink", unlinkat(AT(a), 0));
  CALL("rmdir", unlinkat(AT(a), AT_REMOVEDIR));
  CALL("rename", syscall(SYS_renameat2, AT(a), AT(b), number(c)));
  CALL("link", linkat(AT(a), AT(b), 0));
  CALL("symlink", symlinkat(a, AT(b)));
  CALL("mkdir", mkdirat(AT(a), number(b)));
  CALL("fifo", mkfifoat(AT(a), 0600));
  CALL("bind", bind_to(a));
  CALL("serve", serve(a));
  CALL("chmod", fchmodat(AT(a), number(b), 0));
  CALL("chown", fchownat(AT(a), number(b), number(b), AT_SYMLINK_NOFOLLOW));
  CALL("utimes", utimensat(AT(a), times, number(b) ? AT_SYMLINK_NOFOLLOW : 0));
  CALL("setxattr", setxattr(a, b, "new", 3, 0));
  CALL("removexattr", removexattr(a, b));
  CALL("uring", syscall(SYS_io_uring_setup, 1, (char[120]){0}));
  CALL("nest", nest(number(a), b));
  CALL("many", make_many(number(a)));
  CALL("digest", digest(AT_FDCWD, a));
  CALL("spawn", spawn(a, b, c));
  CALL("overflow", overflow());
  CALL("leak", !strdup(a));
  CALL("idle_thread", pthread_create(&(pthread_t){0}, NULL, (void *(*)(void *))pause, NULL));
  CALL("hang", pause());
  abort();
}

static void *carry_out(void *text) {
  char *line = text, word[32] = "", a[256] = "", b[256] = "", c[256] = "";
  sscanf(line, "%31s %255s %255s %255s", word, a, b, c);
  char *rest = line + strlen(word) + 1;
  pthread_t thread;
  if (!strcmp(word, "thread")) {
    pthread_create(&thread, NULL, carry_out, rest);
    pthread_join(thread, NULL);
  } else if (!strcmp(word, "child")) {
    if (!await(fork() ?: (carry_out(rest), _exit(0), 0))) return NULL;
    abort();
  } else {
    errno = 0;
    long result = strcmp(word, "system") ? call(word, a, b, c) : system(rest);
    dprintf(1, "%s = %ld\n", line, result < 0 ? -errno : result);
  }
  return NULL;
}

static void carry_out_all(char *lines) {
  for (char *line; (line = strsep(&lines, "\n"));)
    if (*line) carry_out(line);
}

int main(int argc, char **argv) {
  static char lines[1 << 16];
  input = argv[argc - 1];
  source = open(argv[0], O_RDONLY);
#ifdef BEFORE_SNAPSHOT
  carry_out_all(getenv("BEFORE_SNAPSHOT"));
  __AFL_INIT();
#endif
#ifdef PERSISTENT
  while (__AFL_LOOP(100))
#endif
  {
    int fd = open(input, O_RDONLY);
    long size = read(fd, lines, sizeof lines - 1);
    if (size < 0 || close(fd) != 0) return 2;
    lines[size] = 0;
    carry_out_all(lines);
  }
  return 0;
}
