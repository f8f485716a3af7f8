/* The frames that GCC lays out in mode shadow. Each starts with a magic word, its description and
 * its function's address. A description is "COUNT", then " OFFSET SIZE LENGTH NAME:LINE" for each
 * variable, where LENGTH counts the rest. */
#include "base/segments.h"
#include "poison/shadow.h"

enum { LIVE_MAGIC = 0x41b58ab3, RETIRED_MAGIC = 0x45e0360e };

static size_t take_number(const char **at) {
  size_t number = 0;
  for (; **at >= '0' && **at <= '9'; ++*at) number = number * 10 + (**at - '0');
  *at += **at == ' ';
  return number;
}

bool shadow_next_variable(const char **cursor, struct shadow_variable *variable) {
  const char *at = *cursor;
  *variable = (struct shadow_variable){.offset = take_number(&at)};
  variable->size = take_number(&at);
  size_t length = take_number(&at);
  const char *colon = NULL;
  for (variable->name = at; length && *at; length--, at++)
    if (*at == ':') colon = at;
  variable->name_length = (int)((colon ?: at) - variable->name);
  if (colon++) variable->line = take_number(&colon);
  *cursor = at + (*at == ' ');
  return variable->offset && variable->name_length;
}

static bool starts_frame(uintptr_t word) {
  unsigned kind;
  struct image image;
  if (*word_at(word) != LIVE_MAGIC && *word_at(word) != RETIRED_MAGIC) return false;
  return shadow_map.find(word, 1, &kind) &&
         kind == (*word_at(word) == LIVE_MAGIC ? RETTOKEN_FRAME : RETTOKEN_RETURNED) &&
         image_holding(*word_at(word + 8), &image);
}

bool shadow_frame_at(uintptr_t address, uintptr_t lowest, struct stack_object *object) {
  uintptr_t word = align_down(address, 8);
  while (word >= lowest && !starts_frame(word)) word -= 8;
  if (word < lowest) return false;
  const char *description = (const char *)*word_at(word + 8);
  take_number(&description);
  *object = (struct stack_object){
      .start = word, .description = description, .function = *word_at(word + 16)};
  return true;
}
