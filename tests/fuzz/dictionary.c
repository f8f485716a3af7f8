/* The input is a line of a dictionary. Its word, written out and read again, must be the same. */
#include "harness.h"

#include "../../loader/engines/afl/dictionary.h"
#include "../../loader/util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *line = as_string(data, size), *word = afl_dictionary_word(line, 1);
  if (word) {
    char *written = format("\"%s\"", word), *again = afl_dictionary_word(written, 0);
    assert(again && strcmp(again, word) == 0);
    free(again);
    free(written);
  }
  free(word);
  free(line);
  return 0;
}
