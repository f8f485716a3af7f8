#include "common/text.h"

#include <stdint.h>

#include <stdbool.h>

struct text text_on(char *buffer, size_t capacity) {
  buffer[0] = 0;
  return (struct text){buffer, 0, capacity};
}

static void add_char(struct text *text, char c) {
  if (text->length + 1 >= text->capacity) return;
  text->start[text->length++] = c;
  text->start[text->length] = 0;
}

static void add_number(struct text *text, bool negative, unsigned long value, unsigned base,
                       int width, char pad) {
  char digits[20];
  int count = 0;
  do {
    digits[count++] = "0123456789abcdef"[value % base];
    value /= base;
  } while (value);
  if (negative && pad == '0') add_char(text, '-');
  for (; width > count + negative; width--) add_char(text, pad);
  if (negative && pad != '0') add_char(text, '-');
  while (count) add_char(text, digits[--count]);
}

void text_add_list(struct text *text, const char *format, va_list arguments) {
  for (; *format; format++) {
    if (*format != '%') {
      add_char(text, *format);
      continue;
    }
    char pad = *++format == '0' ? '0' : ' ';
    int width = 0;
    while (*format >= '0' && *format <= '9') width = width * 10 + (*format++ - '0');
    size_t limit = (size_t)-1;
    if (*format == '.') {
      limit = va_arg(arguments, int);
      format += 2;
    }
    bool wide = *format == 'l' || *format == 'z';
    format += wide;
    if (*format == 's') {
      const char *string = va_arg(arguments, const char *);
      for (size_t i = 0; i < limit && string[i]; i++) add_char(text, string[i]);
    } else if (*format == 'd') {
      long value = wide ? va_arg(arguments, long) : va_arg(arguments, int);
      unsigned long magnitude = value < 0 ? -(unsigned long)value : (unsigned long)value;
      add_number(text, value < 0, magnitude, 10, width, pad);
    } else if (*format == 'u' || *format == 'x') {
      unsigned long value = wide ? va_arg(arguments, unsigned long) : va_arg(arguments, unsigned);
      add_number(text, false, value, *format == 'u' ? 10 : 16, width, pad);
    } else {
      add_char(text, (char)(*format == 'c' ? va_arg(arguments, int) : *format));
    }
  }
}

void text_add(struct text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add_list(text, format, arguments);
  va_end(arguments);
}

long text_to_number(const char *text) {
  long number = 0;
  for (const char *digit = text; *digit; digit++) {
    if (*digit < '0' || *digit > '9' || number > INT32_MAX) return -1;
    number = number * 10 + (*digit - '0');
  }
  return *text ? number : -1;
}

bool text_starts_with(const char *text, const char *prefix) {
  while (*prefix && *text == *prefix) text++, prefix++;
  return !*prefix;
}

const char *text_file_name(const char *path) {
  const char *name = path;
  for (; *path; path++)
    if (*path == '/') name = path + 1;
  return name;
}
