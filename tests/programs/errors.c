// errors NAME [NUMBER]: commits the error, or does the thing, of that name.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static long number;
static char table[13];
static const char constant[13] = "constant";
static const char *const relocated[] = {constant, table};

OPAQUE static char *acquire(size_t size) {
  return hide(malloc(size)); // allocation
}
OPAQUE static char *release(char *block) {
  free(block); // release
  return hide(block);
}
OPAQUE static void load(volatile char *at) {
  (void)*at; // load
}
OPAQUE static void store(char *at) {
  *(volatile int *)at = 1; // store
}
OPAQUE static int descend(int depth) {
  char frame[1 << 10];
  *hide(frame) = 1;
  return depth ? descend(depth - 1) + *hide(frame) : 0;
}
OPAQUE __attribute__((no_sanitize("address"))) static void exempt(volatile char *at) { (void)*at; }

static void on_stack(void) {
  char buffer[13];
  load(hide(buffer) + number);
}
static void after_scope(void) {
  char *kept;
  {
    char buffer[13];
    kept = hide(buffer);
  }
  load(kept);
}
static void *in_thread(void *unused) {
  return number ? (void)descend(-1) : load(acquire(1) + 1), NULL;
}
static void thread(void) {
  pthread_t id;
  pthread_create(&id, NULL, in_thread, NULL);
  pthread_join(id, NULL);
}
static void churn(void) { // ends with the peak resident size in kB
  for (long i = 0; i < number * 1024; i++) release(memset(acquire(1024), 1, 1024));
  char line[256];
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    if (!strncmp(line, "VmHWM:", 6)) printf("%ld\n", atol(line + 6));
}
static void addresses(void) {
  char local;
  printf("%p %p\n", hide(&local), acquire(1));
}

int main(int argc, char **argv) {
  static volatile int zero;
  number = argc > 2 ? atol(argv[2]) : 0;
#define ON(name) if (!strcmp(argv[1], name))
  ON("heap") load(acquire(13) + number); // caller
  ON("heap-store") store(acquire(13) + number);
  ON("freed") load(release(acquire(13)) + number);
  ON("stack") on_stack();
  ON("scope") after_scope();
  ON("global") load(table + number);
  ON("exempt") exempt(acquire(13) + 13), exempt(table + 13);
  ON("double-free") release(release(acquire(13)));
  ON("bad-free") release(acquire(13) + 1);
  ON("memset") memset(acquire(13), 0, number);
  ON("memcmp") zero = memcmp(strcpy(acquire(2), "a"), hide("bcd"), number);
  ON("strchr") hide(strchr(memset(acquire(4), 'a', 4), 'a' + zero));
  ON("printf") printf("%s.", (char *)memset(acquire(4), 'a', 4));
  ON("thread") thread();
  ON("wild-load") load((char *)number);
  ON("wild-store") store((char *)number);
  ON("wild-call")((void (*)(void))number)();
  ON("truncated") load((char *)(size_t)(unsigned)(size_t)acquire(13));
  ON("constant") store(hide(constant));
  ON("relocated") store(hide(relocated));
  ON("literal") store(hide("literal"));
  ON("bus") load(mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0));
  ON("divide") zero = number / zero;
  ON("trap") __builtin_trap();
  ON("abort") abort();
  ON("recurse") descend(number);
  ON("allocate") puts(acquire(number << 20) ? "granted" : "refused");
  ON("peek") printf("%d\n", acquire(8192)[number] & 255);
  ON("churn") churn();
  ON("addresses") addresses();
  return 0;
}
