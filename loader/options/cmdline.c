#include "options/cmdline.h"

#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 6, HELP_WIDTH = 80 };

void cmdline_print_paragraph(const char *text) {
  while (*text) {
    size_t length = strlen(text);
    if (length > HELP_WIDTH - HELP_INDENT) {
      const char *space = memrchr(text, ' ', HELP_WIDTH - HELP_INDENT + 1);
      length = space ? (size_t)(space - text) : strcspn(text, " ");
    }
    printf("%*s%.*s\n", HELP_INDENT, "", (int)length, text);
    text += length + (text[length] == ' ');
  }
}

static void print_help(const struct syntax *syntax) {
  printf("Usage: rettoken %s %s\n%s\n\nOptions:\n", syntax->command, syntax->usage,
         syntax->summary);
  for (const struct option_row *row = syntax->rows; row < syntax->rows + syntax->count; row++) {
    printf("  %s--%s", row->letter ? format("-%c, ", row->letter) : "", row->name);
    if (row->argument) printf("=%s", row->argument);
    if (row->initial) printf("  (default: %s)", row->initial);
    putchar('\n');
    cmdline_print_paragraph(row->help);
  }
}

/* The row that `word` names, or NULL. `attached` is the value in --name=value or -nvalue. */
static const struct option_row *find_row(const struct syntax *syntax, const char *word,
                                         const char **attached) {
  for (const struct option_row *row = syntax->rows; row < syntax->rows + syntax->count; row++) {
    const char *rest = word[1] == '-' ? after(word + 2, row->name) : NULL;
    if (rest && (!*rest || *rest == '=')) {
      *attached = *rest ? rest + 1 : NULL;
      return row;
    }
    if (word[1] == row->letter) {
      *attached = word[2] ? word + 2 : NULL;
      return row;
    }
  }
  return NULL;
}

/* Returns how many words the option took. */
static int take_option(struct cmdline *line, char **words) {
  const struct syntax *syntax = line->syntax;
  const char *attached = NULL;
  const struct option_row *row = find_row(syntax, *words, &attached);
  if (!row && syntax->other_words == WORDS_PASS_THROUGH && !after(*words, "--")) {
    arguments_add(&line->operands, *words);
    return 1;
  }
  if (!row)
    fail(STATUS_USAGE, "unknown option '%s'; `rettoken %s --help` lists the options", *words,
         syntax->command);
  if (!row->argument && attached) fail(STATUS_USAGE, "--%s takes no value", row->name);
  const char *value = !row->argument ? "" : attached ? attached : words[1];
  if (row->argument && (!value || !*value || (!attached && after(value, "--"))))
    fail(STATUS_USAGE, "%s needs a value; write --%s=%s", *words, row->name, row->argument);
  const char **given = &line->given[row - syntax->rows];
  if (*given && strcmp(*given, value) != 0)
    fail(STATUS_USAGE, "--%s is given twice; keep one", row->name);
  *given = value;
  return row->argument && !attached ? 2 : 1;
}

bool cmdline_parse(struct cmdline *line, const struct syntax *syntax, char **words) {
  *line = (struct cmdline){.syntax = syntax,
                           .given = checked(calloc(syntax->count, sizeof *line->given))};
  while (*words && !is_one_of(*words, "--")) {
    if (is_one_of(*words, "--help|-h")) {
      print_help(syntax);
      return false;
    }
    if (**words == '-' && (*words)[1])
      words += take_option(line, words);
    else if (syntax->other_words == WORDS_START_PROGRAM)
      break;
    else
      arguments_add(&line->operands, *words++);
  }
  if (*words && is_one_of(*words, "--")) words++;
  if (*words) line->program = words;
  return true;
}

const char *cmdline_text(const struct cmdline *line, size_t row) {
  return line->given[row] ? line->given[row] : line->syntax->rows[row].initial;
}

unsigned cmdline_number(const struct cmdline *line, size_t row, unsigned most) {
  const char *text = cmdline_text(line, row);
  if (!text) return 0;
  char *end;
  unsigned long number = strtoul(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || number < 1 || number > most)
    fail(STATUS_USAGE, "bad value '%s' for --%s; use a whole number from 1 to %u", text,
         line->syntax->rows[row].name, most);
  return number;
}
