// Thread-local variables keep their values, and leave no poison in a thread's own stack, or where
// an unloaded library's were.
// expect: clean
// library: checked
#include <string.h>
#ifdef LIBRARY
static __thread char text[13] = "text";
int use(void) { return strcmp(text, "text") || !memset(text, 1, sizeof text); }
#else
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
static __thread char line[13] = "line", zeros[5];
static int (*use)(void);
static void *work(void *unused) {
  if (strcmp(line, "line") || memchr(zeros, 1, 5) || (use && use())) abort();
  memset(line, 1, sizeof line);
  memset(zeros, 1, sizeof zeros);
  return 0;
}
int main(void) {
  enum { SIZE = 1 << 18 };
  char *stack = aligned_alloc(4096, SIZE);
  void *library = 0;
  for (int round = 0; round < 6; round++) {
    if (round % 2) library = dlopen("./libcase.so", RTLD_NOW);
    use = round % 2 ? dlsym(library, "use") : 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (round < 3) pthread_attr_setstack(&attributes, stack, SIZE);
    pthread_t thread;
    pthread_create(&thread, &attributes, work, 0);
    pthread_join(thread, 0);
    for (int i = 0; i < SIZE; i++) ((volatile char *)stack)[i] = 0;
    if (use && (use() || dlclose(library))) abort();
  }
  free(stack);
}
#endif
