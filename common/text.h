/* Formatting that is safe in signal handlers and inside malloc. */
#ifndef RETTOKEN_COMMON_TEXT_H
#define RETTOKEN_COMMON_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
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

/* The runtime intercepts libc's string functions, so it reads strings with these. */

/* The value of a string of decimal digits, such as a descriptor's number; or -1. */
long text_to_number(const char *text);
bool text_starts_with(const char *text, const char *prefix);
/* The part of a path after its last slash. */
const char *text_file_name(const char *path);

#endif
