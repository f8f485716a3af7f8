#include "target/target.h"

#include "elf/binary.h"
#include "elf/file.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_INTERPRETERS = 5, SCRIPT_LINE_MAX = 256 }; /* Linux's limits */

/* Why `path` cannot be executed, as an errno value; 0 if it can. */
static int obstacle(const char *path) {
  struct stat status;
  if (stat(path, &status) || access(path, X_OK)) return errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  return S_ISREG(status.st_mode) ? 0 : EACCES;
}

void target_require_executable(const char *path) {
  int error = obstacle(path);
  if (error)
    fail(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", path,
         strerror(error));
}

const char *target_on_path(const char *name) {
  const char *search = getenv("PATH");
  char *rest = checked(strdup(search ? search : "/bin:/usr/bin"));
  for (const char *folder; (folder = strsep(&rest, ":"));) {
    const char *path = format("%s/%s", *folder ? folder : ".", name);
    if (!obstacle(path)) return path;
  }
  return NULL;
}

const char *target_find(const char *name) {
  const char *path = strchr(name, '/') ? name : target_on_path(name);
  if (path) return path;
  fail(STATUS_NOT_FOUND, "'%s' is not on PATH%s", name,
       obstacle(name) ? "" : format("; for the one in this folder, write ./%s", name));
}

static void require_unprivileged(int file, const char *path) {
  struct stat status;
  if (fstat(file, &status)) return;
  bool setgid = (status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP);
  if ((status.st_mode & S_ISUID) || setgid || fgetxattr(file, "security.capability", NULL, 0) > 0)
    fail(STATUS_CANNOT_RUN,
         "%s is setuid, setgid or has capabilities, which turns LD_PRELOAD off; run a plain copy",
         path);
}

static bool names_dynamic_linker(const struct elf_file *file, const char *path) {
  for (size_t i = 0; i < file->header.e_phnum; i++) {
    GElf_Phdr segment;
    if (!elf_file_segment(file, i, &segment))
      fail(STATUS_CANNOT_RUN, "%s is truncated or damaged; build it again", path);
    if (segment.p_type == PT_INTERP) return true;
  }
  return false;
}

static void require_dynamic_x86_64(const char *path) {
  struct elf_file file = elf_file_open(path);
  if (!file.handle)
    fail(STATUS_CANNOT_RUN, "%s is neither an ELF program nor a script that starts with #!", path);
  if (!elf_file_is_x86_64(&file))
    fail(STATUS_CANNOT_RUN, "%s is %s; rettoken runs only x86-64 programs", path,
         file.class == ELFCLASS32 ? "a 32-bit program" : "for another processor");
  if (!names_dynamic_linker(&file, path))
    fail(STATUS_CANNOT_RUN,
         "%s is statically linked or not a program, so the runtime cannot be loaded into it; link "
         "it without -static",
         path);
  elf_file_close(&file);
}

/* The program that a script's first line names; NULL for other files. */
static const char *interpreter_of(int file) {
  char line[SCRIPT_LINE_MAX + 1] = "";
  const char *name = pread(file, line, SCRIPT_LINE_MAX, 0) > 0 ? after(line, "#!") : NULL;
  if (!name) return NULL;
  name += strspn(name, " \t");
  return format("%.*s", (int)strcspn(name, " \t\n"), name);
}

void target_require_interpreter(const char *path) {
  for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    const char *named = interpreter_of(file), *interpreter = named ?: binary_read(path).linker;
    close(file);
    int error = interpreter ? obstacle(interpreter) : 0;
    if (error)
      fail(STATUS_FAILED, "%s cannot load, for want of its %s '%s' (%s); %s", path,
           named ? "interpreter" : "dynamic linker", interpreter, strerror(error),
           !named                      ? "install that, or build the program on this system"
           : strchr(interpreter, '\r') ? "save the script with Unix line ends"
                                       : "install that, or correct the script's first line");
    if (!(path = named)) return;
  }
}

void target_require_preloadable(const char *path) {
  for (int depth = 0; path && depth <= MAX_INTERPRETERS; depth++) {
    target_require_executable(path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) fail(STATUS_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
    const char *interpreter = interpreter_of(file);
    if (!interpreter) {
      require_unprivileged(file, path);
      require_dynamic_x86_64(path);
    }
    close(file);
    path = interpreter;
  }
}
