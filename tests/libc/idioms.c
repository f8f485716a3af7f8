/* Uses of libc on stack and global buffers. With no argument, makes calls that look wrong and are
 * right; with the name of a mistake, makes that mistake. */
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

/* Keeps a value from the compiler, and with it from _FORTIFY_SOURCE. */
#define hide(value)                                                                                \
  ({                                                                                               \
    __typeof__((value) + 0) hidden = (value);                                                      \
    __asm__ volatile("" : "+r"(hidden));                                                           \
    hidden;                                                                                        \
  })

static char global[8];

static FILE *stream_of(const char *bytes, size_t size) {
  return fmemopen((void *)bytes, size, "r");
}

static void offers_beyond_the_buffer(void) {
  char small[4];
  assert(snprintf(hide(small), INT_MAX, "%d", 123) == 3 && !strcmp(small, "123"));
  assert(snprintf(hide(global), hide((size_t)-1), "%d", 1234567) == 7);
  assert(fread(hide(small), 1, 1 << 30, stream_of("abcd", 4)) == 4);
  assert(fgets(hide(small), INT_MAX, stream_of("a\0\nb", 4)) && !memcmp(small, "a\0\n", 4));
  assert(fgets(hide(small), INT_MAX, stream_of("\n", 1)) && !memcmp(small, "\n\0\n", 4));
  assert(snprintf(hide(small), INT_MAX, "ab%lc", 0xD800) < 0 && errno == EILSEQ);
  wchar_t wide[2];
  assert(mbstowcs(hide(wide), "a\xff", 100) == (size_t)-1);
}

static void offers_beyond_the_mapping(void) {
  size_t page = getpagesize();
  char *end =
      (char *)mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
      page;
  mprotect(end, page, PROT_NONE);
  int fds[2];
  assert(!pipe(fds) && write(fds[1], "abc", 3) == 3);
  assert(read(fds[0], hide(end - 3), 100) == 3);
  assert(fread(hide(end - 3), 1, 100000, stream_of("abc", 3)) == 3);
  assert(snprintf(global, sizeof global, "%.3s", end - 3) == 3);
  assert(fscanf(stream_of("ab", 2), "%s", end - 3) == 1);
  assert(snprintf(hide(end - 3), 100, "%d", 12) == 2);
}

static void pointers_that_the_kernel_refuses(void) {
  struct stat status;
  int fds[2];
  assert(!pipe(fds) && write(fds[1], "abc", 3) == 3);
  for (char *wild = NULL; wild <= (char *)64; wild += 64) {
    assert(write(fds[1], hide(wild), 1) < 0 && errno == EFAULT);
    assert(read(fds[0], hide(wild), 1) < 0 && errno == EFAULT);
    assert(stat(hide(wild), &status) < 0 && errno == EFAULT);
    assert(stat("/", (void *)hide(wild)) < 0 && errno == EFAULT);
    assert(writev(fds[1], (void *)hide(wild), 1) < 0 && errno == EFAULT);
  }
}

static void targets_that_are_not_reached(void) {
  int numbers[1];
  assert(sscanf("1", "%d %d %s", numbers, hide(numbers) + 1, hide((char *)NULL)) == 1);
  memcpy(hide((char *)NULL), hide((char *)NULL), hide(0));
  memcpy(global, hide(global), sizeof global);
}

static void appending_with_sprintf(void) {
  char text[8] = "ab";
  sprintf(hide(text), "%s%d", text, 1);
  assert(!strcmp(text, "ab1"));
}

static void *read_for_ever(void *fd) {
  char small[4];
  read(*(int *)fd, hide(small), 100);
  return NULL;
}

static void cancellation(void) {
  int fds[2];
  pthread_t thread;
  void *result;
  assert(!pipe(fds) && !pthread_create(&thread, NULL, read_for_ever, fds));
  assert(!pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED);
}

#define MISTAKE(name, ...)                                                                         \
  if (!strcmp(wanted, name)) __VA_ARGS__

__attribute__((noinline)) static void make_mistake(const char *wanted) {
  char text[16] = "abcdef", *same = hide(text), *freed = strdup("abc");
  wchar_t wide[16] = L"abcdef";
  static char long_line[4096];
  memset(long_line, 'x', sizeof long_line - 1);
  free(hide(freed));
  MISTAKE("memcpy", memcpy(text, same + 1, hide(4)));
  MISTAKE("strcpy", strcpy(text, same + 1));
  MISTAKE("strncpy", strncpy(text, same + 1, hide(4)));
  MISTAKE("strcat", strcat(text, same + 4));
  MISTAKE("strncat", strncat(text, same + 4, hide(1)));
  MISTAKE("wcscpy", wcscpy(wide, hide(wide) + 1));
  MISTAKE("long sprintf", sprintf(text, "%s.", long_line));
  MISTAKE("long sscanf", sscanf(long_line, "%s", text));
  MISTAKE("long fgets", fgets(global, hide(4096), stream_of(long_line, 4096)));
  MISTAKE("long fread", fread(global, 1, hide(4096), stream_of(long_line, 4096)));
  MISTAKE("freed string", printf("%s.", freed));
  MISTAKE("early difference", printf("%d", memcmp(same, long_line, hide(17)) < 0));
  MISTAKE("unterminated", printf("%d", !strchr(hide(memset(text, 'a', sizeof text)), 'a')));
}

int main(int argc, char **argv) {
  if (argc > 1) {
    make_mistake(argv[1]);
    return 0;
  }
  offers_beyond_the_buffer();
  offers_beyond_the_mapping();
  pointers_that_the_kernel_refuses();
  targets_that_are_not_reached();
  appending_with_sprintf();
  cancellation();
}
