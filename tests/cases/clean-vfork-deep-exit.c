// A vfork child ends from deep frames, by _exit or exec; its parent goes on using that stack.
// expect: clean
// variants: 2
// asan: fails, the child's poison outlives an exec
#include "cases.h"
#include <sys/wait.h>
#include <unistd.h>

static void quit(void) { _exit(0); }
static void replace(void) { execl("/bin/sh", "sh", "-c", ":", NULL); }

int main(int argc, char **argv) {
  int status;
  if (vfork() == 0) nest(8, argc > 1 ? replace : quit);
  wait(&status);
  sweep();
  return status != 0;
}
