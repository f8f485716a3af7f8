/* Compares parts of its input in many ways. The first byte says in which. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile int hit;
static char input[256];
static char *volatile text = input + 1;

#define FIELD(type, offset)                                                                        \
  ({                                                                                               \
    type field;                                                                                    \
    memcpy(&field, text + (offset), sizeof field);                                                 \
    field;                                                                                         \
  })

static void integers(void) {
  if (FIELD(uint32_t, 0) == FIELD(uint32_t, 4)) hit = 1;
  if (FIELD(uint64_t, 0) == 0x1122334455667788) hit = 2;
  if (FIELD(int16_t, 0) == -300) hit = 3;
  if (FIELD(uint16_t, 2) < FIELD(uint16_t, 6)) hit = 4;
}

static void choose(void) {
  switch (FIELD(uint32_t, 0)) {
  case 7: puts("seven"); break;
  case 0x10000: hit = 2; break;
  case 0xcafef00d: hit++; break;
  case 0x7f454c46: hit--; break;
  }
}

static void useless(size_t size) {
  for (size_t i = 0; i < size; i++) hit += text[i];
  for (char *at = text; at != input + size; at++) hit += *at;
  if (FIELD(uint32_t, 0) == 0) hit = 1;
  if (*text == '<') hit = 2;
}

static void calls(void) {
  int (*volatile compare_bytes)(const void *, const void *, size_t) = bcmp;
  hit = memcmp(text, "WORDING", 7) == 0;
  hit = compare_bytes(text, "bytes", 5);
  hit = strcmp(text, "whole");
  hit = strncmp(text, "prefix", 3);
  hit = strcasecmp(text, "Caseless");
  hit = strstr(text, "sub") != NULL;
  hit = strcasestr(text, "Part") != NULL;
  hit = memmem(text, 8, "needle", 6) != NULL;
}

static void table(void) {
  for (int i = 0; i < 100; i++) {
    char word[16];
    sprintf(word, "word%d", i);
    if (strcmp(text, word) == 0) hit = i;
  }
}

/* These comparisons end at their first byte, before the end of the page. */
static void unterminated(void) {
  char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(page + 4096, 4096);
  char *end = memcpy(page + 4093, text, 3);
  hit = strcmp(end, "longer");
  hit = strncasecmp(end, "longer", 6);
}

static void overflow(void) {
  char *volatile block = malloc(4);
  memcpy(block, text, 4);
  hit = memcmp(block, "too long", 8);
}

int main(int count, char **words) {
  FILE *file = count > 1 ? fopen(words[1], "r") : stdin;
  if (!file) return 3;
  size_t size = fread(input, 1, sizeof input - 1, file);
  switch (input[0]) {
  case 'i': integers(); break;
  case 's': choose(); break;
  case 'u': useless(size); break;
  case 'c': calls(); break;
  case 't': table(); break;
  case 'p': unterminated(); break;
  case 'o': overflow(); break;
  case 'd': ((void (*)(char *))dlsym(dlopen(getenv("LIBRARY"), RTLD_NOW), "library"))(text); break;
  case 'r': unlink(words[1]); break;
  case 'e': fputs(input, stdout); break;
  }
  return 0;
}

void library(const char *bytes) {
  uint32_t value;
  memcpy(&value, bytes, sizeof value);
  if (value == 0xfeedface) hit = 1;
}
