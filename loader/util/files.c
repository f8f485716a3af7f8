#include "util/files.h"

#include "util/hash.h"
#include "util/util.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 4096, LONGEST_TMPDIR = 160, OPEN_FOLDERS = 16 };

static char *read_part(const char *path, size_t limit, bool tail) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return NULL;
  if (tail) lseek(fd, -(off_t)limit, SEEK_END); /* which leaves a shorter file at its start */
  char *text = checked(malloc(limit + 1));
  size_t size = 0;
  for (ssize_t got; size < limit && (got = read(fd, text + size, limit - size)) > 0;) size += got;
  close(fd);
  for (char *zero = text; (zero = memchr(zero, 0, text + size - zero));) *zero = ' ';
  text[size] = 0;
  return checked(realloc(text, size + 1));
}

char *file_head(const char *path, size_t limit) { return read_part(path, limit, false); }
char *file_tail(const char *path, size_t limit) { return read_part(path, limit, true); }

char *file_line(const char *path) {
  char *text = file_head(path, LONGEST_LINE);
  if (text) *strchrnul(text, '\n') = 0;
  return text;
}

char *text_field(const char *text, const char *key) {
  for (const char *line = text; line; line = strchr(line, '\n')) {
    line += *line == '\n';
    const char *rest = after(line, key);
    if (rest && (rest = after(rest + strspn(rest, " "), ": ")))
      return checked(strndup(rest, strcspn(rest, "\n")));
  }
  return NULL;
}

char *text_last_line(const char *text) {
  size_t end = strlen(text);
  while (end && isspace((unsigned char)text[end - 1])) end--;
  size_t start = end;
  while (start && text[start - 1] != '\n') start--;
  return checked(strndup(text + start, end - start));
}

static _Noreturn void cannot_write(const char *path) {
  fail(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
}

int file_create(const char *path) {
  struct stat status;
  bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
  if (!special) unlink(path);
  int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
  if (fd < 0) cannot_write(path);
  return fd;
}

FILE *file_create_stream(const char *path) { return checked(fdopen(file_create(path), "a+")); }

void file_close_stream(FILE *file, const char *path) {
  if (ferror(file) || fclose(file)) cannot_write(path);
}

void file_write(const char *path, const char *text) {
  FILE *file = file_create_stream(path);
  fputs(text, file);
  file_close_stream(file, path);
}

int file_copy(const char *from, const char *to) {
  FILE *in = fopen(from, "re");
  if (!in) return errno;
  FILE *out = file_create_stream(to);
  char buffer[1 << 16];
  for (size_t size; (size = fread(buffer, 1, sizeof buffer, in));) fwrite(buffer, 1, size, out);
  int error = ferror(in) ? errno : 0;
  fclose(in);
  file_close_stream(out, to);
  return error;
}

bool file_hash(const char *path, uint64_t *hash) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return false;
  char buffer[1 << 16];
  ssize_t size;
  while ((size = read(fd, buffer, sizeof buffer)) > 0) *hash = hash_add(*hash, buffer, size);
  close(fd);
  return size == 0;
}

bool file_is(const char *path, const char *other) {
  struct stat a, b;
  return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

bool folder_has(const char *folder, const char *name) {
  char *path = format("%s/%s", folder, name);
  bool found = access(path, F_OK) == 0;
  free(path);
  return found;
}

bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path) {
  char *part = checked(strdup(path));
  for (char *slash = part; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(part, 0777);
  }
  free(part);
  if (mkdir(path, 0777) == 0) return true;
  return errno == EEXIST && is_folder(path) && access(path, W_OK | X_OK) == 0;
}

size_t folder_each(const char *folder, const char *pattern,
                   void (*visit)(const char *path, void *context), void *context) {
  DIR *entries = opendir(folder);
  if (!entries) return 0;
  size_t count = 0;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0) continue;
    count++;
    if (!visit) continue;
    char *path = format("%s/%s", folder, entry->d_name);
    visit(path, context);
    free(path);
  }
  closedir(entries);
  errno = 0;
  return count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

void folder_remove(const char *path) {
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *path_in(const char *folder, const char *path) {
  if (*path == '/') return path;
  if (!folder && !(folder = getcwd(NULL, 0)))
    fail(STATUS_FAILED, "cannot find the current folder: %s", strerror(errno));
  return is_one_of(path, ".") ? folder : format("%s/%s", folder, path);
}

static char *scratch;
static pid_t scratch_owner;

static const char *temporary_folder(void) {
  const char *base = getenv("TMPDIR");
  return base && *base == '/' && !strchr(base, '"') && strlen(base) <= LONGEST_TMPDIR ? base
                                                                                      : "/tmp";
}

static _Noreturn void no_scratch(void) {
  fail(STATUS_FAILED, "cannot write in %s: %s; set TMPDIR", temporary_folder(), strerror(errno));
}

void scratch_remove(void) {
  if (scratch && getpid() == scratch_owner) folder_remove(scratch);
  scratch = NULL;
}

char *scratch_path(const char *name) {
  if (!scratch) {
    if (!mkdtemp(scratch = format("%s/rettoken-XXXXXX", temporary_folder()))) no_scratch();
    scratch_owner = getpid();
    atexit(scratch_remove);
  }
  return format("%s/%s", scratch, name);
}

int scratch_file(void) {
  char *path = format("%s/rettoken-XXXXXX", temporary_folder());
  int fd = mkostemp(path, O_CLOEXEC);
  if (fd < 0) no_scratch();
  unlink(path);
  free(path);
  return fd;
}
