/* The checker follows only arguments that glibc takes for strings or counts too. */
#include "harness.h"

#include "poison/poison.h"

#include <printf.h>

/* The quick test reads padding on purpose, which here would be reported. */
#define poison_plainly_absent(start, size) false
#include "intercept/libc/printf_format.c" // NOLINT(bugprone-suspicious-include)

enum { MOST_BYTES = 256, WORDS = 3 * MOST_BYTES };

/* Word i of the arguments points to target i, which is a string, narrow or wide, or a count. */
static struct { wchar_t text[2]; } targets[WORDS];
static _Alignas(16) void *argument_words[WORDS];
static bool followed[WORDS];

void check_range(const void *start, size_t size, bool write) {
  size_t index = ((uintptr_t)start - (uintptr_t)targets) / sizeof *targets;
  assert(index < WORDS ? size <= sizeof *targets : !write);
  if (index < WORDS) followed[index] = true;
}

/* An x86-64 va_list whose registers are used up. */
static void start_arguments(va_list arguments) {
  const struct {
    unsigned integers_used, floats_used;
    void *stack, *registers;
  } list = {48, 176, argument_words, NULL};
  memcpy(arguments, &list, sizeof list);
}

static void compare_with_glibc(const char *format) {
  int types[MOST_BYTES];
  size_t count = parse_printf_format(format, MOST_BYTES, types), word = 0;
  bool is_pointer[WORDS] = {false};
  for (size_t i = 0; i < count; i++) {
    is_pointer[word] = types[i] == PA_STRING || types[i] == PA_WSTRING || (types[i] & PA_FLAG_PTR);
    word = types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE) ? align_up(word, 2) + 2 : word + 1;
  }
  for (word = 0; word < WORDS; word++) assert(is_pointer[word] || !followed[word]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *format = as_string(data, lesser(size, MOST_BYTES));
  wchar_t *wide_format = widened(format);
  for (size_t i = 0; i < WORDS; i++) {
    targets[i].text[0] = L'a';
    argument_words[i] = &targets[i];
    followed[i] = false;
  }
  va_list arguments;
  start_arguments(arguments);
  check_printf(format, arguments);
  check_wprintf(wide_format, arguments);
  /* With positions a format can leave gaps or contradict itself, and then glibc is no guide. */
  if (!strchr(format, '$')) compare_with_glibc(format);
  free(wide_format);
  free(format);
  return 0;
}
