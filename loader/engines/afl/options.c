#include "engines/afl/options.h"

#include <string.h>

/* The options that take a value in any version of AFL++. */
#define VALUED_OPTIONS "abBceEfFgGiIKlLmMopPsStTVwx"

bool afl_option_next(struct afl_reader *reader, struct afl_option *option) {
  if (!reader->letters || !*reader->letters) {
    const char *word = reader->words ? *reader->words : NULL;
    if (!word || *word != '-' || !word[1] || word[1] == '-') return false;
    reader->letters = word + 1;
    reader->words++;
  }
  char letter = *reader->letters++;
  *option = (struct afl_option){letter, strchr(VALUED_OPTIONS, letter) != NULL, ""};
  if (!option->valued) return true;
  option->value = *reader->letters ? reader->letters : *reader->words ? *reader->words++ : NULL;
  reader->letters = NULL;
  return true;
}

const char *afl_option_value(const char *const *words, char letter) {
  const char *value = NULL;
  struct afl_reader reader = {.words = words};
  for (struct afl_option option; afl_option_next(&reader, &option);)
    if (option.letter == letter) value = option.value;
  return value;
}
