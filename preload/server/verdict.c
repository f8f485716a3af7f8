#include "server/verdict.h"

#include "common/text.h"
#include "server/shared.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

unsigned long verdict_ignored_errors;

static long server; /* its process id; 0 before the snapshot, and without a fork server */

void verdict_prepare(void) { server = SYS(getpid, 0); }

bool verdict_is_run(void) { return server && SYS(getppid, 0) == server; }

/* 0 if it is unknown. The file begins "PID (NAME) STATE PARENT", and a name may hold anything. */
static long parent_of(long pid) {
  char path[32], line[128];
  struct text text = text_on(path, sizeof path);
  text_add(&text, "/proc/%ld/stat", pid);
  long fd = SYS(open, path, O_RDONLY | O_CLOEXEC), size = SYS(read, fd, line, sizeof line);
  SYS(close, fd);
  long at = size, parent = 0;
  while (at > 0 && line[at - 1] != ')') at--;
  if (at <= 0) return 0;
  for (at += sizeof " S " - 1; at < size && line[at] != ' '; at++)
    parent = parent * 10 + line[at] - '0';
  return parent;
}

/* When a run ends, its children pass to a parent outside the server's family. */
bool verdict_is_part_of_run(void) {
  if (!server) return false;
  long ancestor = SYS(getppid, 0);
  while (ancestor > 1 && ancestor != server) ancestor = parent_of(ancestor);
  return ancestor == server;
}

void verdict_note_error(void) {
  if (verdict_is_part_of_run()) __atomic_store_n(&shared->failed, true, __ATOMIC_SEQ_CST);
}

int verdict_take(int status) {
  if (LIKELY(!__atomic_load_n(&shared->failed, __ATOMIC_SEQ_CST))) return status;
  shared->failed = false;
  return WIFSIGNALED(status) ? status : SIGABRT;
}
