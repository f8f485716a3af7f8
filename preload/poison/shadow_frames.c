/* The frames that GCC lays out in mode shadow. Each starts with a magic word, its description and
 * its function's address. A description is "COUNT", then " OFFSET SIZE LENGTH NAME:LINE" for each
 * variable, where LENGTH counts the rest. */
#include "base/segments.h"
#include "base/unwind.h"
#include "poison/shadow.h"

enum { LIVE_MAGIC = 0x41b58ab3, RETIRED_MAGIC = 0x45e0360e };

static size_t take_number(const char **at) {
  size_t number = 0;
  for (; **at >= '0' && **at <= '9'; ++*at) number = number * 10 + (**at - '0');
  *at += **at == ' ';
  return number;
}

bool shadow_next_variable(const char **cursor, struct stack_variable *variable) {
  const char *at = *cursor;
  *variable = (struct stack_variable){.offset = take_number(&at)};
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

/* A redzone may still hold the header of a frame that was there before. */
static bool starts_frame(uintptr_t word, uintptr_t function) {
  unsigned kind;
  struct image image;
  if (*word_at(word) != LIVE_MAGIC && *word_at(word) != RETIRED_MAGIC) return false;
  return shadow_map.find(word, 1, &kind) &&
         kind == (*word_at(word) == LIVE_MAGIC ? RETTOKEN_FRAME : RETTOKEN_RETURNED) &&
         (!function || *word_at(word + 16) == function) &&
         image_holding(*word_at(word + 8), &image);
}

/* The frame that GCC has laid out around `address` for a function, looking no lower than `lowest`.
 * 0 matches any function. */
static bool frame_at(uintptr_t address, uintptr_t lowest, uintptr_t function,
                     struct stack_object *object) {
  uintptr_t word = align_down(address, 8);
  while (word >= lowest && !starts_frame(word, function)) word -= 8;
  if (word < lowest) return false;
  const char *description = (const char *)*word_at(word + 8);
  take_number(&description);
  *object = (struct stack_object){
      .start = word, .description = description, .function = *word_at(word + 16)};
  return true;
}

/* Describes an alloca block for liveness tests and reports. It lies at the start of the left
 * redzone. */
struct alloca_note {
  uint64_t token;
  uintptr_t size, return_address;
};
enum { ALLOCA_REDZONE = 32 };

static uintptr_t alloca_limit(uintptr_t block, size_t size) {
  return align_up(block + size, ALLOCA_REDZONE) + ALLOCA_REDZONE;
}

CLEARS_REGISTERS void shadow_guard_alloca(uintptr_t block, size_t size, uintptr_t return_address) {
  uintptr_t start = block - ALLOCA_REDZONE;
  *(struct alloca_note *)start =
      (struct alloca_note){token_for(start, tag_of(RETTOKEN_ALLOCA, 0)), size, return_address};
  shadow_map.set(start, alloca_limit(block, size), RETTOKEN_ALLOCA);
  shadow_map.clear(block, block + size);
}

/* The block with a redzone at `address`, in a function that returns there; 0 matches any. */
static bool alloca_at(uintptr_t address, uintptr_t lowest, uintptr_t return_address,
                      struct stack_object *object) {
  unsigned kind;
  for (uintptr_t at = align_down(address, ALLOCA_REDZONE); at >= lowest; at -= ALLOCA_REDZONE) {
    const struct alloca_note *note = (const struct alloca_note *)at;
    if (!token_is(at, RETTOKEN_ALLOCA) || !shadow_map.find(at, 1, &kind)) continue;
    *object = (struct stack_object){.start = at + ALLOCA_REDZONE, .size = note->size};
    return (!return_address || note->return_address == return_address) &&
           address - object->start >= note->size &&
           address < alloca_limit(object->start, note->size);
  }
  return false;
}

/* GCC's prologues poison a frame's redzones, but do not clear the shadow of its variables. So
 * poison inside a variable is a dead frame's, unless its kind says that the variable's own life is
 * over. */
bool shadow_find_stack_object(const struct activation *activation, struct stack_object *object) {
  uintptr_t word = activation->token, lowest = activation->extent.start;
  enum { WIDEST_GAP = 4096 };
  unsigned kind = POISON_NONE;
  if (!shadow_map.find(word, 1, &kind)) return false;
  if (kind == RETTOKEN_ALLOCA) return alloca_at(word, lowest, activation->return_address, object);
  uintptr_t function = activation->pc ? unwind_function_holding(activation->pc) : 0;
  if (!frame_at(word, lowest, function, object)) return false;
  size_t offset = word - object->start, end = 0;
  struct stack_variable variable;
  for (const char *at = object->description; shadow_next_variable(&at, &variable);) {
    if (offset - variable.offset < variable.size)
      return kind == RETTOKEN_SCOPE || kind == RETTOKEN_RETURNED;
    end = greater(end, variable.offset + variable.size);
  }
  return offset < end + WIDEST_GAP;
}
