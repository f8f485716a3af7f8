#include "elf/libraries.h"

#include "elf/binary.h"
#include "elf/system_libraries.h"
#include "util/child.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINKER_LIMIT_MS = 60 * 1000 };

/* A line is "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)". */
bool library_next(char **listing, struct library *library) {
  for (char *line; (line = strsep(listing, "\n"));) {
    char *name = line + strspn(line, "\t"), *address = strrchr(name, '(');
    if (!address || address == name) continue;
    address[-1] = 0;
    char *arrow = strstr(name, " => ");
    if (arrow) *arrow = 0;
    *library = (struct library){name, arrow ? arrow + strlen(" => ") : name};
    if (arrow || (strchr(name, '/') && !is_system_library(name))) return true;
  }
  return false;
}

/* This avoids `child_run`, which blocks signals for good. `rettoken run` goes on to execute the
 * program, which would inherit that mask. */
char *library_listing(const char *program) {
  char *words[] = {(char *)binary_read(program).linker, "--list", realpath(program, NULL), NULL};
  int ends[2];
  pid_t child;
  posix_spawn_file_actions_t actions;
  if (!words[0] || pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_init(&actions) ||
      posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
      posix_spawn(&child, words[0], &actions, NULL, words, environ))
    fail(STATUS_CANNOT_RUN, "cannot list the libraries of %s; name each by its path", program);
  close(ends[1]);
  char *listing = NULL;
  FILE *output = checked(fdopen(ends[0], "r"));
  bool any = getdelim(&listing, &(size_t){0}, 0, output) > 0;
  fclose(output);
  waitpid(child, NULL, 0);
  free(words[2]);
  if (!any) free(listing);
  return any ? listing : NULL;
}

static void set_preload(const void *preload) {
  if (preload) set_variable("LD_PRELOAD", preload);
}

char *library_listing_in(const char *program, const char *directory, const char *preload) {
  char *real = realpath(program, NULL), *listing = format("%s", "");
  const char *words[] = {binary_read(program).linker, "--list", real ?: program, NULL};
  struct launch launch = {
      .words = words, .directory = directory, .prepare = set_preload, .context = preload};
  if (words[0] && child_run(launch, LINKER_LIMIT_MS, &listing) != 0) *listing = 0;
  free(real);
  return listing;
}

static bool is_called(const char *whole, const char *name) {
  const char *rest = after(basename(whole), name);
  return rest && (!*rest || after(rest, ".so") || (*rest == '.' && strstr(name, ".so")));
}

static const char *path_for(const char *program, const char *name) {
  const char *others = "";
  char *listing = library_listing(program);
  for (struct library library; library_next(&listing, &library);) {
    if (is_called(library.name, name)) return library.path;
    others = format("%s %s", others, basename(library.name));
  }
  fail(STATUS_USAGE, "--library=%s: give a path with a slash, or a library that %s links:%s", name,
       program, others);
}

const char *library_find(const char *program, const char *name) {
  const char *path = realpath(strchr(name, '/') ? name : path_for(program, name), NULL);
  if (!path) fail(STATUS_USAGE, "--library=%s: %s", name, strerror(errno));
  return path;
}
