/* Text from outside, such as file names and a program's output, made safe to show. */
#ifndef RETTOKEN_LOADER_UTIL_ESCAPE_H
#define RETTOKEN_LOADER_UTIL_ESCAPE_H

#include <stddef.h>
#include <stdio.h>

/* The length of the UTF-8 character that starts `text`, which goes to `code`; 0 if it is invalid.
 */
size_t utf8_decode(const char *text, unsigned *code);

/* Writes as \xNN each byte that is invalid UTF-8 or could steer a terminal, but for those in
 * `kept`. */
void print_escaped(FILE *out, const char *text, const char *kept);

#endif
