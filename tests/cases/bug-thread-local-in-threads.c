// Overflows thread-local arrays in a new thread, and in one that is older than their library.
// expect: global-buffer-overflow
// library: checked
// variants: 4
#ifdef LIBRARY
__thread char text[13] = "text";
char *library_text(void) { return text; }
#else
#include <dlfcn.h>
#include <pthread.h>
static __thread char line[13];
static char *own_line(void) { return line; }
static char *(*volatile find)(void) = own_line;
static pthread_barrier_t loaded;
static void *overflow(void *wait) {
  if (wait) pthread_barrier_wait(&loaded);
  find()[12] = 0;
  find()[13] = 0; // BUG
  return 0;
}
int main(int argc, char **argv) {
  pthread_t thread;
  pthread_barrier_init(&loaded, 0, 2);
  if (argc == 4) pthread_create(&thread, 0, overflow, &loaded);
  if (argc > 1) find = dlsym(dlopen("./libcase.so", RTLD_NOW), "library_text");
  if (argc == 2) overflow(0);
  if (argc == 4)
    pthread_barrier_wait(&loaded);
  else
    pthread_create(&thread, 0, overflow, 0);
  pthread_join(thread, 0);
}
#endif
