#include "intercept/libc/scanf_format.h"

static bool skip_set(struct cursor *cursor) {
  take(cursor, '^');
  take(cursor, ']');
  return skip_past(cursor, ']');
}

static bool take_allocation(struct cursor *cursor, enum dialect dialect) {
  if (take(cursor, 'm')) return true;
  if (dialect != DIALECT_GNU || peek(cursor) != 'a') return false;
  unsigned letter = char_at(cursor->at, 1, cursor->unit);
  return (letter == 's' || letter == 'S' || letter == '[') && take(cursor, 'a');
}

/* Parses the modifier and the letter. */
static bool classify(struct cursor *cursor, enum dialect dialect, struct store *store) {
  bool allocates = take_allocation(cursor, dialect);
  if (peek(cursor) == 'Z') return false;
  enum modifier modifier = take_modifier(cursor);
  if (allocates && modifier != MODIFIER_NONE && modifier != MODIFIER_LONG) return false;
  unsigned letter = peek(cursor);
  advance(cursor);

  store->kind = letter == 'n' ? STORE_COUNT : STORE_VALUE;
  store->unit = integer_size(modifier);
  switch (letter) {
  case '%': store->kind = STORE_NOTHING; return true;
  case 'b': return dialect == DIALECT_C23;
  case 'd':
  case 'i':
  case 'u':
  case 'o':
  case 'x':
  case 'X':
  case 'n': return true;
  case 'p': store->unit = sizeof(void *); return true;
  case 'a':
  case 'A':
  case 'e':
  case 'E':
  case 'f':
  case 'F':
  case 'g':
  case 'G':
    store->unit = is_long_double(modifier)    ? sizeof(long double)
                  : modifier >= MODIFIER_LONG ? sizeof(double)
                                              : sizeof(float);
    return true;
  case 'c':
  case 'C':
    store->kind = STORE_CHARACTERS;
    if (store->width == UNBOUNDED) store->width = 1;
    break;
  case '[':
  case 's':
  case 'S':
    if (letter == '[' && !skip_set(cursor)) return false;
    store->kind = STORE_STRING;
    break;
  default: return false;
  }
  store->unit = modifier >= MODIFIER_LONG || letter == 'C' || letter == 'S' ? WIDE : NARROW;
  if (allocates) {
    store->kind = STORE_VALUE;
    store->unit = sizeof(void *);
  }
  return true;
}

bool scanf_next_store(struct cursor *cursor, enum dialect dialect, struct store *store) {
  while (skip_past(cursor, '%')) {
    store->position = take_position(cursor);
    if (store->position > NL_ARGMAX) return false;
    bool suppressed = false;
    for (; peek(cursor) == '*' || peek(cursor) == '\'' || peek(cursor) == 'I'; advance(cursor))
      suppressed |= peek(cursor) == '*';
    store->width_start = cursor->at;
    store->width = take_number(cursor);
    store->width_end = cursor->at;
    if (!store->width || store->width > INT_MAX) store->width = UNBOUNDED;
    if (!classify(cursor, dialect, store)) return false;
    if (!suppressed && store->kind != STORE_NOTHING) return true;
  }
  return false;
}
