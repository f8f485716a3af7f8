/* Reads a command's words by its table of options. */
#ifndef RETTOKEN_LOADER_OPTIONS_CMDLINE_H
#define RETTOKEN_LOADER_OPTIONS_CMDLINE_H

#include "options/syntax.h"
#include "util/arguments.h"

#include <stdbool.h>

struct cmdline {
  const struct syntax *syntax;
  const char **given; /* by row: the value, "" for a flag, or NULL */
  struct arguments operands;
  char **program; /* with its arguments; NULL if there is none */
};

/* Fails on a mistake. Returns false after printing the help. */
bool cmdline_parse(struct cmdline *line, const struct syntax *syntax, char **words);

/* The value that was given, or else the default. */
const char *cmdline_text(const struct cmdline *line, size_t row);

/* That value as a number from 1 to `most`; 0 if the option has no value and no default. */
unsigned cmdline_number(const struct cmdline *line, size_t row, unsigned most);

/* Prints an option's help, indented and wrapped. */
void cmdline_print_paragraph(const char *text);

#endif
