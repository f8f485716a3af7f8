/* Makes stray accesses. The input is "ACTION OBJECT DISTANCE".
 *
 * Objects: small, large, arena (a small block from it), huge (a large one from it), stack.
 * Actions: write, unchecked (a write without a check) and free, at the distance from the object's
 * start. Before it acts, the program prints "given" if it may own that address, or else "stray".
 * The actions look (exits with 7 if new memory is dirty), bug and use make no stray access. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define KB 1024L
#define MB (KB * KB)

extern char __executable_start[], _end[];

static struct range { uintptr_t start, end; } given[256];
static int given_count;

static void give(void *start, long size, long margin) {
  given[given_count++] =
      (struct range){(uintptr_t)start - margin, (uintptr_t)start + size + margin};
}

static char *block(long size, long margin) {
  char *start = malloc(size);
  give(start, size, margin);
  return start;
}

/* jemalloc takes some megabytes at a time, or half as much again as a huge block needs, and keeps
 * its own records there too. */
static char *object_named(const char *name, char *local) {
  if (!strcmp(name, "small")) return block(40, 0);
  if (!strcmp(name, "huge")) return block(64 * MB, 44 * MB);
  if (!strcmp(name, "arena")) {
    for (int i = 0; i < 140; i++) block(60 * KB, 0);
    return block(60 * KB, 12 * MB);
  }
  if (strcmp(name, "large")) return local;
  char *large = block(100 * KB, 0);
  give(large - 2 * KB - 64, 64, 0); /* the heap's record of it */
  return large;
}

static void say_who_owns(uintptr_t address) {
  int owned = 0;
  for (int i = 0; i < given_count; i++)
    owned |= given[i].start <= address && address < given[i].end;
  if (write(1, owned ? "given\n" : "stray\n", 6) != 6) exit(2);
}

__attribute__((noipa, no_sanitize("address"))) static void write_unchecked(char *address) {
  *(volatile char *)address = 0x55;
}

__attribute__((noipa)) static int is_dirty(const uint64_t *words, long size) {
  uint64_t any = 0;
  for (long i = 0; i < size / 8; i++) any |= words[i];
  return any != 0;
}

/* Takes memory from every part of the heap. */
static int look(void) {
  int dirty = 0;
  for (int i = 0; i < 80; i++) dirty |= is_dirty(calloc(1, 56 * KB), 56 * KB);
  dirty |= is_dirty(calloc(1, 100 * KB), 100 * KB) | is_dirty(calloc(1, MB), MB);
  return dirty || memchr(calloc(1, 64 * MB), 0x55, 64 * MB) ? 7 : 0;
}

int main(int argc, char **argv) {
  char input[64] = "", action[16] = "", name[16] = "", local[16];
  long distance = 0;
  if (read(open(argv[1], O_RDONLY), input, sizeof input - 1) < 0) return 2;
  sscanf(input, "%15s %15s %ld", action, name, &distance);
  if (!strcmp(action, "look")) return look();

  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  long depth = stack.rlim_cur == RLIM_INFINITY ? 8192 * MB : (long)stack.rlim_cur;
  give((char *)__builtin_frame_address(0) - depth, depth + 4 * KB, 0);
  give(local - 8 * MB, 8 * MB + 4 * KB, 0); /* the fake frames */
  give(__executable_start, _end - __executable_start, 4 * KB);
  char *volatile object = object_named(name, local);
  if (!strcmp(action, "use")) return 0;
  if (!strcmp(action, "bug")) object[40] = 1;
  say_who_owns((uintptr_t)object + distance);
  if (!strcmp(action, "write")) object[distance] = 0x55;
  if (!strcmp(action, "unchecked")) write_unchecked(object + distance);
  if (!strcmp(action, "free")) free(object + distance);
  _exit(0);
}
