/* bug-* use an uninitialised value, on the line marked "use"; clean-* never do. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile int sink, zero;

/* Hides where a pointer comes from, so the optimiser keeps the accesses. */
#define HIDDEN(pointer) ((__typeof__(&*(pointer)))hidden(pointer))
APART static void *hidden(void *pointer) { return pointer; }

APART static void yes(void) { sink = 1; }

static inline void send_away(const void *bytes, size_t size) {
  sink = (int)write(open("/dev/null", O_WRONLY), bytes, size);
}

/* These are in library.c, which is built without the plugin. */
#ifndef __cplusplus
void library_copy(void *to, const void *from, size_t size);
void library_set(void *to, size_t size);
int *library_make(void);
int library_count(const unsigned char *bytes, size_t size);
int library_pass(int value);
#endif
