/* Compares the format parsers with glibc on random formats: formats printf|scanf SEED ROUNDS.
 *
 * Each round calls glibc directly, and then through the interceptor with heap blocks of exactly the
 * size needed. The results must agree. Then a child repeats the call with one block too short, and
 * must end in a report. A failure prints the format.
 */
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

enum { MAX_CONVERSIONS = 5, MAX_ARGUMENTS = 3 * MAX_CONVERSIONS, TEXT_SIZE = 512, NONE = -1 };
enum { FILL = 0xA5 };

#define PICK(...)                                                                                  \
  ((const char *[]){__VA_ARGS__})[below(sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]
#define APPEND(text, ...) sprintf(text + strlen(text), __VA_ARGS__)

static unsigned below(unsigned limit) { return random() % limit; }

static struct argument {
  enum { WORD, DOUBLE, LONG_DOUBLE, BLOCK } kind;
  long word;
  size_t size, unit; /* Of a block. */
  bool narrow_string;
  _Alignas(16) char contents[TEXT_SIZE];
} arguments[MAX_ARGUMENTS];
static int argument_count;
static char format[TEXT_SIZE], input[TEXT_SIZE];
static wchar_t wide_format[TEXT_SIZE], wide_input[TEXT_SIZE];
static bool wide, by_position, from_stream;
static void *libc;

static void fail(const char *what) {
  printf("%s: %s format \"%s\", input \"%s\"\n", what, wide ? "wide" : "narrow", format, input);
  exit(2);
}

static void *function(bool intercepted, const char *name) {
  return dlsym(intercepted ? RTLD_DEFAULT : libc, name);
}

/* Lays the arguments out as a caller would once the registers are used up. */
static void lay_out(va_list list, void **blocks) {
  static _Alignas(16) char area[MAX_ARGUMENTS * 32];
  size_t used = 0;
  for (int i = 0; i < argument_count; i++) {
    if (arguments[i].kind == LONG_DOUBLE) used = (used + 15) & ~15;
    void *slot = area + used;
    used += arguments[i].kind == LONG_DOUBLE ? 16 : 8;
    switch (arguments[i].kind) {
    case WORD: *(long *)slot = arguments[i].word; break;
    case DOUBLE: *(double *)slot = 1.5; break;
    case LONG_DOUBLE: *(long double *)slot = 2.5; break;
    case BLOCK: *(void **)slot = blocks[i]; break;
    }
  }
  memcpy(list, (va_list){{48, 176, area, NULL}}, sizeof(va_list));
}

static void allocate(void **blocks, int shortened, bool filled) {
  for (int i = 0; i < argument_count; i++) {
    size_t size = arguments[i].size - (i == shortened ? arguments[i].unit : 0);
    blocks[i] = malloc(size);
    memset(blocks[i], FILL, size);
    if (filled) memcpy(blocks[i], arguments[i].contents, size);
  }
}

static void release(void **blocks) {
  for (int i = 0; i < argument_count; i++) free(blocks[i]);
}

/* Expects a report from `call` when a random block is one element short. */
static void expect_report(int (*call)(bool intercepted, void **blocks), bool filled) {
  int victim = argument_count ? (int)below(argument_count) : NONE;
  if (victim == NONE || !arguments[victim].size || below(4)) return;
  if (!fork()) {
    void *blocks[MAX_ARGUMENTS];
    close(STDERR_FILENO);
    allocate(blocks, victim, filled);
    call(true, blocks);
    _exit(0);
  }
  int status;
  wait(&status);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 1) fail("no report");
}

/* Adds an argument, and its position to `text` if the format uses positions. */
static struct argument *add_argument(char *text, struct argument argument) {
  arguments[argument_count++] = argument;
  if (by_position) APPEND(text, "%d$", argument_count);
  return &arguments[argument_count - 1];
}

static size_t add_integer_modifier(char *text) {
  static const struct {
    const char *letters;
    size_t size;
  } modifiers[] = {{"", 4}, {"hh", 1}, {"h", 2}, {"l", 8}, {"ll", 8}, {"j", 8}, {"z", 8}, {"t", 8}};
  unsigned choice = below(sizeof modifiers / sizeof *modifiers);
  strcat(text, modifiers[choice].letters);
  return modifiers[choice].size;
}

static struct argument string_argument(size_t unit, int precision) {
  struct argument string = {BLOCK, .unit = unit};
  size_t length = below(20);
  for (size_t i = 0; i < length; i++) string.contents[i * unit] = 'a' + below(26);
  string.size = unit * (precision >= 0 && (size_t)precision <= length ? precision : length + 1);
  return string;
}

static void add_printf_conversion(void) {
  char rest[64] = "";
  int precision = NONE;
  for (unsigned flags = below(3); flags--;) strcat(rest, PICK("-", "+", " ", "#", "0", "'", "I"));
  if (!below(4)) {
    add_argument(strcat(rest, "*"), (struct argument){WORD, (int)below(20) - 10});
  } else if (!below(3)) {
    APPEND(rest, "%u", 1 + below(20));
  }
  if (!below(4)) {
    precision = (int)below(20) - 4;
    add_argument(strcat(rest, ".*"), (struct argument){WORD, precision});
  } else if (!below(3)) {
    precision = below(12);
    APPEND(rest, ".%.0d", precision);
  }

  struct argument value = {WORD, 'a' + below(26)};
  switch (below(9)) {
  case 0: add_integer_modifier(rest), strcat(rest, PICK("d", "i", "u", "o", "x", "X")); break;
  case 1: strcat(rest, PICK("c", "lc", "C", "p")); break;
  case 2: value.kind = DOUBLE, strcat(rest, PICK("f", "lf", "e", "G", "a")); break;
  case 3: value.kind = LONG_DOUBLE, strcat(rest, PICK("Lf", "Lg", "llE")); break;
  case 4:
    value = (struct argument){BLOCK, .size = add_integer_modifier(rest), .unit = 1};
    strcat(rest, "n");
    break;
  case 5: value.word = 0, strcat(rest, PICK("s", "ls")); break;
  case 6: value = string_argument(sizeof(wchar_t), precision), strcat(rest, PICK("ls", "S")); break;
  default: value = string_argument(1, precision), strcat(rest, "s");
  }
  add_argument(strcat(format, "%"), value);
  strcat(format, rest);
}

static wchar_t printed[2][4 * TEXT_SIZE];

static int print(bool intercepted, void **blocks) {
  int (*call)(void *, size_t, void *, va_list) =
      function(intercepted, wide ? "vswprintf" : "vsnprintf");
  va_list list;
  lay_out(list, blocks);
  memset(printed[intercepted], 0, sizeof *printed);
  errno = EDOM;
  return call(printed[intercepted], 4 * TEXT_SIZE, wide ? (void *)wide_format : format, list);
}

static void printf_round(void) {
  for (unsigned count = below(MAX_CONVERSIONS + 1); count--;) {
    strcat(format, PICK("", "", "text", "%%", "%m", "$", "1", "%%s"));
    add_printf_conversion();
  }
  /* glibc prints an unknown conversion as it stands. */
  strcat(format, PICK("", "", "", "\n", "%y"));
  mbstowcs(wide_format, format, TEXT_SIZE);

  void *roomy[MAX_ARGUMENTS], *exact[MAX_ARGUMENTS];
  for (int i = 0; i < argument_count; i++) roomy[i] = arguments[i].contents;
  allocate(exact, NONE, true);
  if (print(false, roomy) != print(true, exact) || memcmp(printed[0], printed[1], sizeof *printed))
    fail("different output");
  release(exact);
  expect_report(print, true);
}

static void add_scanf_conversion(void) {
  char rest[64] = "";
  struct argument target = {BLOCK, .unit = 1};
  const char *sample = PICK("7", "123", "-45678");
  bool suppressed = !below(6);
  if (suppressed) strcat(rest, "*");
  if (!below(3)) APPEND(rest, "%u", 1 + below(30));
  switch (below(7)) {
  case 0: add_integer_modifier(rest), strcat(rest, PICK("d", "i", "u", "o", "x", "X")); break;
  case 1: strcat(rest, PICK("f", "lf", "lg", "e", "p")); break;
  case 2: add_integer_modifier(rest), strcat(rest, "n"), sample = ""; break;
  case 3: target.unit = sizeof(wchar_t), strcat(rest, PICK("ls", "S", "l[^ ]", "lc")); break;
  case 4: strcat(rest, "c"); break;
  default:
    strcat(rest, PICK("s", "s", "[^ ]", "[]%a-z0-9]", "[^]% ]"));
    sample = PICK("a", "abcdefg", "abcdefgh", "abcdefghijklmnopqrstuvwxyz", "aé");
    target.narrow_string = true;
  }
  strcat(format, "%");
  if (!suppressed) add_argument(format, target);
  strcat(format, rest);
  APPEND(input, "%s ", below(12) ? sample : "?");
}

static int scan(bool intercepted, void **blocks) {
  const char *names[2][2] = {{"__isoc99_vsscanf", "__isoc99_vswscanf"},
                             {"__isoc99_vfscanf", "__isoc99_vfwscanf"}};
  int (*call)(void *, void *, va_list) = function(intercepted, names[from_stream][wide]);
  void *source = wide ? (void *)wide_input : input;
  if (from_stream) {
    int fd = memfd_create("input", 0);
    pwrite(fd, input, strlen(input), 0);
    source = fdopen(fd, "r");
  }
  va_list list;
  lay_out(list, blocks);
  int assigned = call(source, wide ? (void *)wide_format : format, list);
  if (from_stream) fclose(source);
  return assigned;
}

static void scanf_round(void) {
  from_stream = below(2);
  for (unsigned count = below(MAX_CONVERSIONS + 1); count--;) {
    if (!below(8)) strcat(format, "%%"), strcat(input, "%");
    add_scanf_conversion();
    strcat(format, " ");
  }
  mbstowcs(wide_format, format, TEXT_SIZE);
  mbstowcs(wide_input, input, TEXT_SIZE);

  /* What glibc stores is what differs from a fill that no result contains. */
  void *roomy[MAX_ARGUMENTS], *exact[MAX_ARGUMENTS];
  for (int i = 0; i < argument_count; i++)
    roomy[i] = memset(arguments[i].contents, FILL, TEXT_SIZE);
  int expected = scan(false, roomy);
  for (int i = 0; i < argument_count; i++) {
    struct argument *target = &arguments[i];
    target->size = TEXT_SIZE;
    while (target->size && target->contents[target->size - 1] == (char)FILL) target->size--;
    /* The second terminator that wide scanning may add is glibc's fault, not the caller's. */
    if (wide && target->narrow_string && target->size) target->size = strlen(target->contents) + 1;
  }

  allocate(exact, NONE, false);
  if (scan(true, exact) != expected) fail("different result");
  for (int i = 0; i < argument_count; i++)
    if (memcmp(exact[i], roomy[i], arguments[i].size)) fail("different value");
  release(exact);
  expect_report(scan, false);
}

int main(int argc, char **argv) {
  libc = dlopen("libc.so.6", RTLD_NOW);
  setlocale(LC_ALL, "C.UTF-8");
  srandom(atoi(argv[2]));
  for (int round = atoi(argv[3]); round--;) {
    format[0] = input[0] = argument_count = 0;
    wide = !below(3);
    by_position = !below(4);
    strcmp(argv[1], "printf") ? scanf_round() : printf_round();
  }
}
