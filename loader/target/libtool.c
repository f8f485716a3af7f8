#include "target/libtool.h"

#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEADING_BYTES = 2048 };

/* With this variable, which `libtool --mode=execute` sets too, a wrapper does all but the last
 * step: it finds the program, links it again if that is due, and sets the library path. It then
 * leaves `file` and `ECHO` to its caller. */
static const char question[] = "libtool_execute_magic='%%%MAGIC variable%%%'; file=$0; "
                               "ECHO='printf %s\\n'; "
                               ". \"$0\" >&2; "
                               "printf '%s\\000%s\\000' \"$progdir/$program\" \"$LD_LIBRARY_PATH\"";

/* The shell that a wrapper was written for; NULL for any other file. */
static char *shell_of_wrapper(const char *path) {
  char *heading = file_head(path, HEADING_BYTES), *shell = NULL;
  const char *name = heading ? after(heading, "#!") : NULL;
  if (name && strstr(name, " - temporary wrapper script for ") && strstr(name, "libtool")) {
    name += strspn(name, " \t");
    shell = format("%.*s", (int)strcspn(name, " \t\n"), name);
  }
  free(heading);
  return shell;
}

static _Noreturn void ask(const char *shell, const char *wrapper, int answer) {
  engine_detach();
  unsetenv("LD_PRELOAD");
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  dup2(answer, STDOUT_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  execl(shell, shell, "-c", question, wrapper, NULL);
  note("cannot run %s: %s", shell, strerror(errno));
  _exit(STATUS_CANNOT_RUN);
}

/* NULL if it is empty or missing. */
static char *read_field(FILE *answer) {
  char *field = NULL;
  if (getdelim(&field, &(size_t){0}, 0, answer) > 1) return field;
  free(field);
  return NULL;
}

/* This avoids `child_run`, whose signal mask `rettoken run` would pass on to the program. */
struct unwrapped libtool_unwrap(const char *path) {
  char *shell = shell_of_wrapper(path);
  if (!shell) return (struct unwrapped){.program = path};
  struct unwrapped found = {.wrapper = path_in(NULL, after(path, "./") ?: path)};
  int ends[2];
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) fail(STATUS_FAILED, "cannot start %s: %s", shell, strerror(errno));
  if (child == 0) ask(shell, found.wrapper, ends[1]);
  close(ends[1]);
  FILE *answer = checked(fdopen(ends[0], "r"));
  found.program = read_field(answer);
  found.library_path = read_field(answer);
  fclose(answer);
  waitpid(child, NULL, 0);
  free(shell);
  if (!found.program || is_folder(found.program))
    fail(STATUS_NOT_FOUND,
         "%s is a wrapper script of libtool's, and does not find its program; run make, and leave "
         "the script in the folder where it was built",
         path);
  return found;
}

const char *libtool_enter(const char *path) {
  struct unwrapped found = libtool_unwrap(path);
  if (found.library_path) set_variable("LD_LIBRARY_PATH", found.library_path);
  return found.program;
}
