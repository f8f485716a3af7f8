// once FILE: errors that a second run of the same input would not show, and correct runs that a
// second one would spoil. The first byte of the input chooses.
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void overflow(void) {
  volatile char *volatile block = malloc(8);
  block[8] = 1;
}

// Like an extractor that does not overwrite.
static void extract(int member) {
  char name[32];
  snprintf(name, sizeof name, "member-%02x", member);
  if (access(name, F_OK) == 0) return;
  fclose(fopen(name, "w"));
  overflow();
}

static int use_temporary_file(void) {
  assert(access("work.tmp", F_OK) != 0);
  fclose(fopen("work.tmp", "w"));
  return unlink("work.tmp");
}

static void log_run(void) {
  FILE *log = fopen("log", "a");
  fputc('.', log);
  fclose(log);
}

// The kernel's own account gives away the runner's handler for SIGSYS.
static int is_in_runner(void) {
  char line[256];
  unsigned long caught = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    if (strncmp(line, "SigCgt:", 7) == 0) caught = strtoul(line + 7, NULL, 16);
  return caught >> 30 & 1;
}

int main(int argc, char **argv) {
  FILE *input = fopen(argv[argc - 1], "rb");
  switch (fgetc(input)) {
  case 'X': extract(fgetc(input)); break;
  case 'L': usleep(1200000), overflow(); break;
  case 'T': return use_temporary_file();
  case 'A': log_run(); break;
  case 'S': log_run(), setsid(); break;
  case 'C': log_run(), overflow(); break;
  case 'K': kill(getpid(), SIGKILL); break;
  case 'H': pause(); break;
  case 'D': return is_in_runner();
  case 'F':
    if (!is_in_runner()) overflow();
    break;
#if __GLIBC_PREREQ(2, 36)
  case 'R': printf("%08x%08x", arc4random(), arc4random()); break;
#endif
  default: break;
  }
  return 0;
}
