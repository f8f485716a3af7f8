#include "coverage/dictionary.h"

#include <string.h>

/* AFL++ sorts its dictionary again for each word, and picks from it at random. */
enum { MOST_WORDS = 1024, ROOM = MOST_WORDS * 256 };

static uint8_t *words;
static size_t size, count;

static bool is_known(const uint8_t *word) {
  for (const uint8_t *known = words; known < words + size; known += 1 + *known)
    if (*known == *word && memcmp(known, word, 1 + *word) == 0) return true;
  return false;
}

void dictionary_add(const struct rettoken_module *module) {
  for (const uint8_t *word = module->words; word < module->words_end && count < MOST_WORDS;
       word += 1 + *word) {
    if (!words && !(words = sys_map(ROOM, false))) return;
    if (!*word || is_known(word)) continue;
    memcpy(words + size, word, 1 + *word);
    size += 1 + *word;
    count++;
  }
}

struct range dictionary_words(void) {
  return (struct range){(uintptr_t)words, (uintptr_t)words + size};
}

void dictionary_forget(void) {
  if (words) sys_unmap(words, ROOM);
  words = NULL;
  size = count = 0;
}
