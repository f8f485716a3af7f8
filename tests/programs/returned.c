/* Variables in fake frames, for test_fake_frames.py. The first argument says what to do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

static void *volatile kept;
OPAQUE static void keep(void *pointer) { kept = pointer; }
OPAQUE static void breakpoint(void) {}

OPAQUE static void parse(int first) {
  int fields[3] = {first, 42, 43};
  keep(fields);
  breakpoint();
}

/* Uses the pointer if the input is empty, or starts with an x. */
static int dangle(void) {
  char letter = 'x';
  if (read(0, &letter, 1) < 0) return 2;
  for (int i = 0; i < 5; i++) parse(41);
  return letter == 'x' && *(int *)kept == -1;
}

OPAQUE static void hold_block(void (*then)(void)) {
  void *blocks[1] = {malloc(77)};
  keep(blocks);
  then();
  keep(NULL);
}
OPAQUE static void leave(void) { exit(0); }

#ifdef LIBRARY_SIZE
void use_frame(void) {
  char buffer[LIBRARY_SIZE];
  keep(buffer);
  for (int i = 0; i < LIBRARY_SIZE; i++) ((volatile char *)kept)[i] = 1;
}
#endif

static int reload(char **libraries) {
  for (; *libraries; libraries++) {
    void *library = dlopen(*libraries, RTLD_NOW);
    for (int i = 0; i < 3; i++) ((void (*)(void))dlsym(library, "use_frame"))();
    dlclose(library);
  }
  return 0;
}

#ifdef INSPECTS
int inspect(pthread_attr_t *attributes) { return pthread_getattr_np(pthread_self(), attributes); }
#endif

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  if (!strcmp(argv[1], "dangle")) return dangle();
  if (!strcmp(argv[1], "reload")) return reload(argv + 2);
  hold_block(strcmp(argv[1], "exit-holding") ? breakpoint : leave);
  return 0;
}
