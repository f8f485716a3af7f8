// deeds FILE: does the one thing that the input names: with threads, with children, or to a file.
// Each run first opens the file `witness` for reading, by which a test can count the runs.
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *end_at_once(void *unused) { return unused; }

static pthread_t start(void *(*function)(void *)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, function, NULL) != 0) abort();
  return thread;
}

static int fork_and_wait(void) {
  int status;
  if (!fork()) _exit(7);
  return wait(&status) > 0 ? WEXITSTATUS(status) : 1;
}

static int reading(void) { return open("file", O_RDONLY); }
static int writing(void) { return open("file", O_RDWR); }

// Runs count themselves in the length of a file.
static int execute_now_and_then(void) {
  int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0666);
  write(log, ".", 1);
  return lseek(log, 0, SEEK_CUR) % 10 ? 0 : execl("/bin/true", "true", NULL);
}

int main(int argc, char **argv) {
  char name[32] = "";
  read(open(argv[1], O_RDONLY), name, sizeof name - 1);
  close(open("witness", O_RDONLY));
#define DEED(deed, ...)                                                                            \
  if (strcmp(name, #deed) == 0) return __VA_ARGS__;
#define EFFECT DEED
  DEED(nothing, 0)
  DEED(joins, pthread_join(start(end_at_once), NULL))
  DEED(leaves_thread, start((void *(*)(void *))pause), 7)
  DEED(forks, fork_and_wait())
  DEED(uses_shell, WEXITSTATUS(system("exit 7")))
  DEED(executes, execl("/bin/sh", "sh", "-c", "exit 7", NULL))
  DEED(executes_at_times, execute_now_and_then())
  DEED(unprotects, mprotect((void *)((long)main & -4096), 1, PROT_READ | PROT_WRITE | PROT_EXEC))
  EFFECT(appends, write(open("file", O_WRONLY | O_APPEND), "x", 1) != 1)
  EFFECT(creates, open("new", O_RDONLY | O_CREAT, 0666) < 0)
  EFFECT(creates_by_openat2,
         syscall(SYS_openat2, AT_FDCWD, "new", &(struct open_how){O_CREAT, 0666}, 24) < 0)
  EFFECT(empties, open("file", O_RDONLY | O_TRUNC) < 0)
  EFFECT(truncates, truncate("file", 1))
  EFFECT(renames, rename("file", "other") && rename("other", "file"))
  EFFECT(makes_folder, mkdir("folder", 0777) && rmdir("folder"))
  EFFECT(links, symlink("file", "link") && unlink("link"))
  EFFECT(sets_mode, fchmod(reading(), 0600))
  EFFECT(sets_times, futimens(reading(), NULL))
  EFFECT(writes_mapping, *(char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, writing(), 0) = 0)
  return 2;
}
