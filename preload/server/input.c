#include "server/input.h"

#include "base/engine.h"
#include "base/process.h"
#include "base/real.h"
#include "common/options.h"
#include "common/text.h"
#include "server/descriptors.h"
#include "server/shared.h"
#include "server/testcase.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static char path[PATH_MAX]; /* empty if the input is not known to be a named file */
static bool on_stdin, ambiguous;

static const struct input_buffer *buffer;
static size_t capacity;
static int file = -1; /* what the shared input is written to */

enum { LONGEST_INPUT = 1 << 20 };
static void *contents; /* of an input that is not shared */

/* In an argument such as @@:options the name runs on, and no such file exists. */
static bool is_plain_name(const char *name) {
  for (name = text_file_name(name); *name; name++)
    if (*name != '.' && *name != '_' && *name != '-' && (*name < '0' || *name > '9') &&
        ((*name | 32) < 'a' || (*name | 32) > 'z'))
      return false;
  return true;
}

static void set_path(const char *name) {
  struct text text = text_on(path, sizeof path);
  if (name[0] != '/' && SYS(getcwd, path, sizeof path) > 0) {
    text.length = strlen(path);
    text_add(&text, "/");
  }
  text_add(&text, "%s", name);
}

static bool folder_exists(const char *name) {
  char folder[PATH_MAX];
  struct text text = text_on(folder, sizeof folder);
  text_add(&text, "%.*s.", (int)(text_file_name(name) - name), name);
  return SYS(access, folder, F_OK) == 0;
}

static void consider(const char *argument) {
  if (!engine->is_input_name(text_file_name(argument))) return;
  /* As in --input=@@ or -i@@. */
  const char *name = argument;
  if (name == text_file_name(name) || !folder_exists(name))
    while (*name && *name != '/') name++;
  if (!*name) name = argument;
  if (is_plain_name(name) && folder_exists(name))
    set_path(name);
  else
    ambiguous = true;
}

void input_identify(char **argv) {
  if (options.input[0])
    set_path(options.input);
  else
    for (char **argument = argv + (*argv != NULL); *argument; argument++) consider(*argument);
  struct stat status;
  on_stdin = SYS(fstat, 0, &status) == 0 && S_ISREG(status.st_mode);
  ambiguous |= on_stdin == (path[0] != 0);
}

bool input_is_stdin(void) { return on_stdin; }

const char *input_path(void) { return path[0] ? path : NULL; }

bool input_is(int directory, const char *name) {
  const char *own = text_file_name(path);
  if (path[0] && text_starts_with(text_file_name(name), own) && !text_file_name(name)[strlen(own)])
    return true;
  struct stat given, input;
  if (SYS(newfstatat, directory, name, &given, 0) != 0) return false;
  if (on_stdin && SYS(fstat, 0, &input) == 0 && input.st_ino == given.st_ino &&
      input.st_dev == given.st_dev)
    return true;
  return path[0] && SYS(stat, path, &input) == 0 && input.st_ino == given.st_ino &&
         input.st_dev == given.st_dev;
}

bool input_may_be(int directory, const char *name) {
  if (ambiguous || input_is(directory, name)) return true;
  /* The input may not exist yet, so a link that leads nowhere could lead there. */
  struct stat status;
  return SYS(newfstatat, directory, name, &status, 0) != 0 &&
         SYS(newfstatat, directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool program_takes_it(void) { return traits.unit_flags & RETTOKEN_UNIT_INPUT; }

bool input_can_be_shared(void) {
  if (!options.shared_input || (ambiguous && !program_takes_it())) return false;
  struct range memory = engine->attach_input();
  if (memory.end - memory.start <= sizeof *buffer) return false;
  buffer = (const struct input_buffer *)memory.start;
  capacity = memory.end - memory.start - sizeof *buffer;
  return true;
}

static long create_file(void) {
  /* Another server may hold the file open, so it must stay the same file. */
  long fd = engine->shares_input_file() ? SYS(open, path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC) : -1;
  if (fd < 0) {
    SYS(unlink, path);
    fd = SYS(open, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  }
  struct stat status;
  if (fd < 0 || SYS(fstat, fd, &status) != 0)
    sys_fatal("cannot create the input file %s; check its folder, or set shared_input=0", path);
  shared->input = (struct input_state){status.st_ino, status.st_size};
  return fd;
}

void input_start_sharing(void) {
  if (traits.unit_flags & RETTOKEN_UNIT_TESTCASE) testcase_prepare(capacity);
  if (program_takes_it()) return;
  /* A named file is made for the first run; a tool that only asks the map's size has its own. */
  long fd = on_stdin ? SYS(memfd_create, "input", MFD_CLOEXEC) : SYS(open, "/", O_PATH);
  if (on_stdin && fd >= 0) SYS(dup2, fd, 0);
  file = descriptors_make_own(fd < 0 ? SYS(dup, 0) : fd);
  shared->input = (struct input_state){0, SIZE_MAX};
}

/* A run may have written, removed or renamed the file. */
static void repair_file(void) {
  struct stat status;
  if (on_stdin) {
    shared->input.size = SIZE_MAX;
  } else if (SYS(lstat, path, &status) == 0 && status.st_ino == shared->input.inode &&
             status.st_mode == (S_IFREG | 0600) && status.st_nlink == 1) {
    shared->input.size = status.st_size;
  } else {
    long fd = create_file();
    SYS(dup3, fd, file, O_CLOEXEC);
    SYS(close, fd);
  }
}

static size_t current_size(void) { return lesser(buffer->size, capacity); }

bool input_prepare_contents(void) {
  return (path[0] || on_stdin || program_takes_it()) && (contents = sys_map(LONGEST_INPUT, true));
}

struct range input_contents(void) {
  if (shared->shared_input)
    return (struct range){(uintptr_t)buffer->bytes, (uintptr_t)buffer->bytes + current_size()};
  long fd = path[0] ? SYS(open, path, O_RDONLY | O_CLOEXEC) : 0;
  long size = SYS(pread64, fd, contents, LONGEST_INPUT, 0);
  if (path[0]) SYS(close, fd);
  return (struct range){(uintptr_t)contents, (uintptr_t)contents + (size < 0 ? 0 : size)};
}

void input_deliver(bool untouched) {
  if (file < 0) return;
  if (!untouched || engine->shares_input_file()) repair_file();
  size_t size = current_size();
  if (SYS(pwrite64, file, buffer->bytes, size, 0) != (long)size ||
      (size < shared->input.size && SYS(ftruncate, file, size) != 0))
    sys_fatal("cannot write the input file; is its disk full?");
  shared->input.size = size;
  if (on_stdin) SYS(lseek, file, 0, SEEK_SET);
}

bool input_can_wait(void) { return file >= 0 && !engine->shares_input_file(); }

void input_file_status(struct stat *status) { SYS(fstat, file, status); }

void input_rewind(void) {
  input_deliver(false);
  if (on_stdin) SYS(lseek, 0, 0, SEEK_SET);
}

ENTRY(const uint8_t *, __rettoken_input, void) {
  return shared && shared->shared_input ? buffer->bytes : NULL;
}
ENTRY(unsigned, __rettoken_input_size, void) { return current_size(); }
