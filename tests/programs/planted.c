// planted [FILE]: three bugs, chosen by the first byte, each of which is reached in several ways.
// With -DTROUBLE, further letters make it misbehave otherwise.
#define _GNU_SOURCE
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static APART void overflow(int distance) {
  volatile char *block = malloc(13);
  block[13 + distance] = 0; // overflow
}

static APART void use_after_free(void) {
  volatile char *volatile block = malloc(8);
  free((void *)block);
  (void)*block; // freed
}

static APART void insist(int letter) {
  assert(letter != 'C'); // assertion
}

#ifdef TROUBLE
static void *volatile kept;

static APART void leak(void) {
  kept = malloc(24); // leak
  kept = NULL;
}

static APART void leak_more(void) {
  kept = malloc(40); // second leak
  kept = NULL;
}

static APART int ping(int depth);
static APART int pong(int depth) { return ping(depth + 1) ^ (kept != NULL); }
static APART int ping(int depth) { return depth < 0 ? 0 : pong(depth + 1) ^ (kept != NULL); }

static APART void copy(size_t size) {
  kept = memcpy(malloc(4), "0123456789", size); // copy
}

static void trouble(const char *text, const char *path) {
  switch (text[0]) {
  case 'D': unlink(path), overflow(0); break;
  case 'F':
    for (int i = 0; i < 20000; i++) fputs("\033[2J flood \xff\n", stderr);
    overflow(0);
    break;
  case 'H': pause(); break;
  case 'L': leak(); break;
  case 'M': leak(), leak_more(); break;
  case 'N': *(volatile char *)kept = 0; break; // null
  case 'O': copy(9); break;
  case 'Q': close(STDERR_FILENO), overflow(0); break;
  case 'R': text[1] ? ping(0) : pong(0); break;
  case 'S': _exit(system("exit 0"));
  case 'T': raise(SIGTRAP); break;
  case 'W': fputs(text + 1, stderr), _exit(3);
  case 'X': strchr(text, '!') ? copy(9) : insist('C'); break;
  }
}
#endif

static APART void handle(const char *text) {
  if (text[0] == 'A') overflow(text[1] & 1);
  if (text[0] == 'B') use_after_free();
  insist(text[0]);
  __asm__ volatile(""); // no tail call
}

static APART void route(const char *text) {
  if (text[0] && text[1] & 2)
    handle(text);
  else
    handle(strdupa(text));
  __asm__ volatile("");
}

int main(int argc, char **argv) {
  char text[256] = "";
  FILE *input = argc > 1 ? fopen(argv[argc - 1], "rb") : stdin;
  if (!input || !fread(text, 1, sizeof text - 1, input)) return 2;
#ifdef TROUBLE
  trouble(text, argv[argc - 1]);
#endif
  route(text);
  return 0;
}
