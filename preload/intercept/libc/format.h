/* What the printf and scanf formats have in common: a cursor, numbers and length modifiers. */
#ifndef RETTOKEN_INTERCEPT_LIBC_FORMAT_H
#define RETTOKEN_INTERCEPT_LIBC_FORMAT_H

#include "intercept/libc/measure.h"

#include <limits.h>

struct cursor {
  const char *at;
  size_t unit;
};

INLINE unsigned peek(const struct cursor *cursor) { return char_at(cursor->at, 0, cursor->unit); }
INLINE void advance(struct cursor *cursor) { cursor->at += cursor->unit; }

INLINE bool take(struct cursor *cursor, unsigned expected) {
  if (peek(cursor) != expected) return false;
  advance(cursor);
  return true;
}

/* Moves past the next `wanted`; false if the format ends first. */
INLINE bool skip_past(struct cursor *cursor, unsigned wanted) {
  while (!take(cursor, wanted)) {
    if (!peek(cursor)) return false;
    advance(cursor);
  }
  return true;
}

/* Zero if there are no digits, and above INT_MAX if the number is. */
INLINE size_t take_number(struct cursor *cursor) {
  size_t number = 0;
  for (; peek(cursor) - '0' < 10; advance(cursor))
    if (number <= INT_MAX) number = number * 10 + (peek(cursor) - '0');
  return number;
}

/* Takes "N$" and returns N, or else returns zero. */
INLINE size_t take_position(struct cursor *cursor) {
  struct cursor ahead = *cursor;
  size_t position = take_number(&ahead);
  if (!position || !take(&ahead, '$')) return 0;
  *cursor = ahead;
  return position;
}

enum modifier {
  MODIFIER_NONE,
  MODIFIER_CHAR,        /* hh */
  MODIFIER_SHORT,       /* h */
  MODIFIER_LONG,        /* l */
  MODIFIER_WORD,        /* j, t, z, Z */
  MODIFIER_LONG_LONG,   /* ll */
  MODIFIER_LONG_DOUBLE, /* L, q */
};

/* C23's wN and wfN, for intN_t and int_fastN_t, as the older modifier of the same size. Any other
 * width is left in place, and so reads as an unknown conversion. */
INLINE enum modifier take_bit_width(struct cursor *cursor) {
  struct cursor ahead = *cursor;
  advance(&ahead);
  bool fast = take(&ahead, 'f');
  size_t bits = take_number(&ahead);
  if (bits != 8 && bits != 16 && bits != 32 && bits != 64) return MODIFIER_NONE;
  *cursor = ahead;
  if (bits == 8) return MODIFIER_CHAR;
  if (fast || bits == 64) return MODIFIER_WORD;
  return bits == 16 ? MODIFIER_SHORT : MODIFIER_NONE;
}

INLINE enum modifier take_modifier(struct cursor *cursor) {
  switch (peek(cursor)) {
  case 'w': return __GLIBC_PREREQ(2, 38) ? take_bit_width(cursor) : MODIFIER_NONE;
  case 'h': advance(cursor); return take(cursor, 'h') ? MODIFIER_CHAR : MODIFIER_SHORT;
  case 'l': advance(cursor); return take(cursor, 'l') ? MODIFIER_LONG_LONG : MODIFIER_LONG;
  case 'j':
  case 't':
  case 'z':
  case 'Z': advance(cursor); return MODIFIER_WORD;
  case 'L':
  case 'q': advance(cursor); return MODIFIER_LONG_DOUBLE;
  default: return MODIFIER_NONE;
  }
}

INLINE size_t integer_size(enum modifier modifier) {
  switch (modifier) {
  case MODIFIER_NONE: return sizeof(int);
  case MODIFIER_CHAR: return sizeof(char);
  case MODIFIER_SHORT: return sizeof(short);
  default: return sizeof(long);
  }
}

/* glibc takes ll for L. */
INLINE bool is_long_double(enum modifier modifier) { return modifier >= MODIFIER_LONG_LONG; }

#endif
