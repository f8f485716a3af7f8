/* Formatting that is safe in signal handlers and inside malloc. */
#ifndef RETTOKEN_BASE_TEXT_H
#define RETTOKEN_BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

/* A string being built in the caller's buffer. It is always terminated; excess is dropped. */
struct text {
  char *start;
  size_t length, capacity;
};

/* `capacity` is at least 1. */
struct text text_on(char *buffer, size_t capacity);

/* Knows %c, %s, %.*s, %d, %u and %x, the l and z sizes, and widths padded with spaces or zeros. */
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(struct text *text, const char *format, va_list arguments);

#endif
