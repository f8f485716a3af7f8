/* Makes the error that its argument names, in a function whose variables lie in each kind of frame.
 * With a second argument that happens in a thread. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

struct pair {
  int left, right;
};
static void *volatile kept;

#ifdef OWN_HOOK
void __asan_on_error(void) { (void)!write(1, "own hook\n", 9); }
#endif

APART static int faulty(char error, int taken) {
  char name[8] = "hello";          /* escapes, so it goes to a fake frame */
  int table[4] = {10, 20, 30, 40}; /* stays on the stack, between redzones */
  struct pair pair = {5, 6};
  char *volatile block = malloc(8);
  int count = error / error + 7;
  kept = name, kept = &pair, kept = &taken;
  taken += 100;
  table[count & 3]++;
  if (error == 'f') free(block);
  if (error == 'c') block[count] = 1;                                      // check
  if (error == 'l') strcpy(block, (char *)(kept = "far too long for it")); // libc
  if (error == 'f') free(block);                                           // free
  if (error == 's') *(volatile char *)(kept = NULL) = 1;                   // segv
  return count + table[taken & 3];
}

APART static void *start(void *error) {
  kept = (void *)(long)faulty(*(char *)error, 9);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  if (argc == 2) start(argv[1]);
  if (argc == 3 && pthread_create(&thread, NULL, start, argv[1]) == 0) pthread_join(thread, NULL);
  return 0;
}
