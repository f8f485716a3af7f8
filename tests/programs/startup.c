// startup WORK FILE: does some work before it touches the input, and relies on it afterwards.
// Every run ends by printing "ok" and the input's first byte.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char *path;
static char byte;
static int pair[2];

static void touch_input(void) { CHECK(read(open(path, O_RDONLY), &byte, 1) == 1); }

// Prints when the start-up happened.
static void work_ordinary(void) {
  struct timespec now;
  char line[100];
  clock_gettime(CLOCK_MONOTONIC, &now);
  setlocale(LC_ALL, "C.UTF-8");
  FILE *settings = fopen("/proc/self/exe", "r");
  CHECK(fgets(line, sizeof line, settings) && fclose(settings) == 0);
  fill(malloc(100000), 100000);
  touch_input();
  printf("%ld.%09ld ", now.tv_sec, now.tv_nsec);
}
static void drain_pair(void) {
  char got[4];
  CHECK(write(pair[1], "abc", 3) == 3);
  touch_input();
  CHECK(fcntl(pair[0], F_SETFL, O_NONBLOCK) == 0 && read(pair[0], got, 4) == 3);
}
static void work_pipe(void) { CHECK(!pipe(pair)), drain_pair(); }
static void work_socketpair(void) {
  CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair)), drain_pair();
}
static void work_eventfd(void) {
  int counter = eventfd(5, EFD_NONBLOCK);
  eventfd_t value;
  touch_input();
  CHECK(eventfd_read(counter, &value) == 0 && value == 5);
}
static void work_tmpfile(void) {
  FILE *scratch = tmpfile();
  touch_input();
  CHECK(getc(scratch) == EOF && putc('x', scratch) && fflush(scratch) == 0);
}
static void work_truncated_output(void) {
  int output = open("output", O_RDWR | O_CREAT | O_TRUNC, 0600);
  touch_input();
  CHECK(lseek(output, 0, SEEK_END) == 0 && write(output, "x", 1) == 1);
}
static void work_directory(void) {
  DIR *folder = opendir(".");
  touch_input();
  CHECK(readdir(folder));
}
static void work_shared_memory(void) {
  char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  touch_input();
  CHECK(page[0]++ == 0);
}
static void work_unforked_memory(void) {
  char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = 1, madvise(page, 1, MADV_WIPEONFORK);
  touch_input();
  CHECK(*hide(page) == 1);
}
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static void work_thread(void) {
  pthread_t thread;
  pthread_mutex_lock(&gate);
  pthread_create(&thread, NULL, (void *(*)(void *))pthread_mutex_lock, &gate);
  touch_input();
  pthread_mutex_unlock(&gate);
  CHECK(pthread_join(thread, NULL) == 0);
}
static void work_owned_mutex(void) {
  static pthread_mutex_t owned = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_mutex_lock(&owned);
  touch_input();
  CHECK(pthread_mutex_unlock(&owned) == 0);
}
static void work_child(void) {
  pid_t child = fork();
  if (!child) _exit(0);
  touch_input();
  CHECK(wait(NULL) == child);
}
static void work_pid(void) {
  pid_t own = getpid();
  touch_input();
  CHECK(getpid() == own);
}
static void work_alarm(void) {
  alarm(1000);
  touch_input();
  CHECK(alarm(0) > 0);
}
static void work_pending_signal(void) {
  sigset_t set;
  sigfillset(&set), sigprocmask(SIG_BLOCK, &set, NULL), raise(SIGUSR1);
  touch_input();
  CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGUSR1);
}
static void work_ignored_children(void) { signal(SIGCHLD, SIG_IGN), touch_input(); }
static void work_closed_descriptors(void) { closefrom(3), touch_input(); }
static void work_fork_handlers(void) { pthread_atfork(abort, abort, abort), touch_input(); }
static void work_other_directory(void) { CHECK(chdir("/") == 0), touch_input(); }
static void work_much_heap(void) {
  for (int i = 0; i < 10000; i++) free(hide(malloc(1000)));
  touch_input();
}
static void work_no_input(void) { byte = '-'; }

int main(int argc, char **argv) {
  path = argv[2];
  printf("ok "); // still in the buffer when the input is touched
#define WORK(name)                                                                                 \
  if (!strcmp(argv[1], #name)) work_##name()
  WORK(ordinary);
  WORK(pipe);
  WORK(socketpair);
  WORK(eventfd);
  WORK(tmpfile);
  WORK(truncated_output);
  WORK(directory);
  WORK(shared_memory);
  WORK(unforked_memory);
  WORK(thread);
  WORK(owned_mutex);
  WORK(child);
  WORK(pid);
  WORK(alarm);
  WORK(pending_signal);
  WORK(ignored_children);
  WORK(closed_descriptors);
  WORK(fork_handlers);
  WORK(other_directory);
  WORK(much_heap);
  WORK(no_input);
  putchar(byte);
  return 0;
}
