/* Prints the option tables as mdoc: `print-options COMMAND` for that command's manual, and
 * `print-options keys` for libminshadow(7). `print-options variants` prints the modes that
 * --variant takes, for the bash completion. */
#include "../loader/options/corpus_syntax.h"
#include "../loader/options/doctor_syntax.h"
#include "../loader/options/fuzz_syntax.h"
#include "../loader/options/settings.h"
#include "../loader/options/triage_syntax.h"
#include "modes.h"

#include <stdio.h>
#include <string.h>

/* mdoc wants each sentence on a line of its own, and lines under 80 columns. */
static void print_text(const char *text) {
  size_t column = 0;
  while (*text) {
    size_t length = strcspn(text, " ");
    if (column && column + length > 70) {
      putchar('\n');
      column = 0;
    }
    fputs(column ? " " : strchr(".'", *text) ? "\\&" : "", stdout);
    for (size_t i = 0; i < length; i++) {
      if (text[i] == '\\')
        fputs("\\e", stdout);
      else
        putchar(text[i]);
    }
    column += length + 1;
    if (!text[length] || (length && text[length - 1] == '.')) {
      putchar('\n');
      column = 0;
    }
    text += length + (text[length] == ' ');
  }
}

static void print_group(enum setting_group group, const char *introduction, const char *macro) {
  printf("%s\n.Bl -tag -width Ds\n", introduction);
  for (const struct setting *row = settings(); row->key; row++) {
    if (row->group != group) continue;
    printf(".It %s%s%s%s\n", macro, row->key, row->argument ? " Ns = Ns Ar " : "",
           row->argument ?: "");
    print_text(row->help);
    if (row->initial) printf("The default is\n.Cm %s .\n", row->initial);
  }
  puts(".El");
}

static void print_command(const struct syntax *syntax) {
  puts(".Bl -tag -width Ds");
  for (const struct option_row *row = syntax->rows; row < syntax->rows + syntax->count; row++) {
    fputs(".It ", stdout);
    if (row->letter) printf("Fl %c , ", row->letter);
    printf("Fl -%s%s%s\n", row->name, row->argument ? " Ns = Ns Ar " : "", row->argument ?: "");
    print_text(row->help);
    if (row->initial) printf("The default is\n.Cm %s .\n", row->initial);
  }
  puts(".El");
}

static void print_variant_modes(void) {
  const char *separator = "";
  for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
    if (!mode_row_of(mode)->variant) continue;
    printf("%s%s", separator, mode_row_of(mode)->name);
    separator = " ";
  }
  putchar('\n');
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "variants") == 0) {
    print_variant_modes();
    return fflush(stdout) != 0;
  }
  const struct syntax *commands[] = {&fuzz_syntax,  &triage_syntax, &check_syntax,
                                     &cover_syntax, &doctor_syntax, NULL};
  for (const struct syntax **syntax = commands; argc > 1 && *syntax; syntax++) {
    if (strcmp(argv[1], (*syntax)->command) != 0) continue;
    print_command(*syntax);
    return fflush(stdout) != 0;
  }
  const char *macro = "Cm ";
  if (argc > 1 && strcmp(argv[1], "run") == 0) {
    macro = "Fl -";
    print_group(SETTING_LOADER, "The loader's own options:", macro);
    puts(".Pp");
  }
  print_group(SETTING_OWN, "Keys of\n.Ev RETTOKEN_OPTIONS :", macro);
  print_group(SETTING_ASAN, ".Pp\nKeys that are also read from\n.Ev ASAN_OPTIONS :", macro);
  return fflush(stdout) != 0;
}
