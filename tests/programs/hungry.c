/* Uses memory as its input says: a letter, and a number of megabytes. It prints how many it has
 * touched so far. With -DHARNESS it is a libFuzzer harness. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noipa)) static
enum { MB = 1 << 20 };

static void *volatile sink;
static size_t wanted;

static void *touch(void *memory) {
  for (size_t done = 0; done < wanted; done++) {
    memset((char *)memory + done * MB, 1, MB);
    dprintf(1, "%zu\n", done + 1);
  }
  return NULL;
}

APART void many_blocks(size_t size) {
  for (size_t done = 0; done < wanted; done++) {
    for (size_t i = 0; i < MB / size; i++) memset(sink = malloc(size), 1, size);
    dprintf(1, "%zu\n", done + 1);
  }
}

APART void *one_block(void) { return sink = malloc(wanted * MB); }

APART void *one_mapping(void) {
  return sink = mmap(NULL, wanted * MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

APART void churn(size_t size) {
  for (size_t i = 0; i < wanted * MB / size; i++) free(memset(sink = malloc(size), 1, size));
}

static void act(const char *input) {
  pthread_t thread;
  wanted = strtoul(input + 1, NULL, 10);
  switch (input[0]) {
  case 'l': many_blocks(MB); break;
  case 's': many_blocks(512); break;
  case 'b': touch(one_block()), free(sink); break;
  case 'm': touch(one_mapping()), munmap(sink, wanted * MB); break;
  case 't': pthread_create(&thread, NULL, touch, one_block()), pthread_join(thread, NULL); break;
  case 'u': free(one_block()); break;
  case 'c': churn(1000), churn(100000); break;
  }
}

#ifdef HARNESS
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char input[16] = "";
  memcpy(input, data, size < 15 ? size : 15);
  act(input);
  return 0;
}
#else
int main(int argc, char **argv) {
  char input[16] = "";
  if (argc > 1 || read(0, input, 15) > 0) act(argc > 1 ? argv[1] : input);
}
#endif
