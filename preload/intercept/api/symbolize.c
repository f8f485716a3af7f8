/* Names places in the program for it, as <sanitizer/common_interface_defs.h> has it. libFuzzer
 * prints new functions and its coverage this way. */
#include "base/real.h"
#include "common/options.h"
#include "common/text.h"
#include "report/symbols.h"

#include <stdlib.h>

enum { DEEPEST_INLINING = 32 };

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static void add_function(struct text *text, const char *name) {
  char *readable = text_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
  text_add(text, "%s", readable ?: name);
  free(readable);
}

static void add_module(struct text *text, const char *module, uintptr_t offset) {
  if (module)
    text_add(text, "(%s+0x%lx)", symbols_shorten(module), offset);
  else
    text_add(text, "(<unknown module>)");
}

/* The letters are those of ASan's option stack_trace_format. */
static void add_field(struct text *text, char letter, uintptr_t pc,
                      const struct source_place *place) {
  uintptr_t offset = 0;
  const char *module = symbols_module(pc, &offset);
  const char *file = place->file ? symbols_shorten(place->file) : "<null>";
  switch (letter) {
  case 'p': text_add(text, "0x%lx", pc); break;
  case 'm': text_add(text, "%s", symbols_shorten(module ?: "<null>")); break;
  case 'o': text_add(text, "0x%lx", offset); break;
  case 'M': add_module(text, module, offset); break;
  case 'f': add_function(text, place->function ?: "<null>"); break;
  case 's': text_add(text, "%s", file); break;
  case 'l': text_add(text, "%d", place->line); break;
  case 'n':
  case 'c': text_add(text, "0"); break;
  case 'F':
    if (!place->function) break;
    text_add(text, "in ");
    add_function(text, place->function);
    break;
  case 'S':
  case 'L':
    if (place->file)
      text_add(text, "%s:%d", file, place->line);
    else
      add_module(text, module, offset);
    break;
  default: text_add(text, "%.*s", 1, &letter);
  }
}

/* `after` is a return address. The result is a list of strings that ends with an empty one; it has
 * only the innermost of the functions that are inlined there. */
PUBLIC_ENTRY(void, __sanitizer_symbolize_pc, uintptr_t after, const char *format, char *buffer,
             size_t size) {
  if (size) buffer[0] = 0;
  if (size < 2) return;
  struct source_place places[DEEPEST_INLINING] = {0};
  size_t count = options.symbolize ? symbols_nesting(after - 1, places, COUNT_OF(places)) : 1;
  struct text text = text_on(buffer, size - 1);
  for (; *format; format++)
    if (format[0] == '%' && format[1])
      add_field(&text, *++format, after - 1, &places[count - 1]);
    else
      text_add(&text, "%.*s", 1, format);
  buffer[text.length + 1] = 0;
}

PUBLIC_ENTRY(int, __sanitizer_get_module_and_offset_for_pc, uintptr_t pc, char *name, size_t size,
             uintptr_t *offset) {
  uintptr_t unwanted;
  const char *module = symbols_module(pc, offset ?: &unwanted);
  if (!module) return false;
  if (name && size) {
    struct text text = text_on(name, size);
    text_add(&text, "%s", module);
  }
  return true;
}
