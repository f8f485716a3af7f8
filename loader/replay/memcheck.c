#include "replay/memcheck.h"

#include "elf/binary.h"
#include "elf/libraries.h"
#include "modes.h"
#include "target/target.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { STARTUP_MS = 10 * 1000, SLOWDOWN = 20 };

#define PREFIX "memcheck."

const char *memcheck_find(void) {
  const char *path = target_on_path("valgrind");
  return path ? path_in(NULL, path) : NULL;
}

bool has_uninit_code(const char *program) {
  struct binary binary = binary_read(program);
  char *listing = binary.linker ? library_listing(program) : NULL;
  for (struct library library; library_next(&listing, &library);)
    binary.flags |= binary_read(library.path).flags;
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    if (mode_row_of(mode)->probes && mode_is_present(mode, binary.flags)) return true;
  return false;
}

/* Valgrind expands % in the names of its files. */
static const char *file_option(const char *option, const char *folder, const char *extension) {
  const char *text = format("%s=", option);
  for (size_t length; *folder; folder += length) {
    length = *folder == '%' ? 1 : strcspn(folder, "%");
    text = format("%s%s%.*s", text, *folder == '%' ? "%" : "", (int)length, folder);
  }
  return format("%s/" PREFIX "%%p.%s", text, extension);
}

struct arguments memcheck_words(const char *folder, const char *program,
                                const char *const *arguments) {
  static const char *const options[] = {
      "--command-line-only=yes", /* so neither VALGRIND_OPTS nor .valgrindrc is read */
      "--tool=memcheck",
      "--soname-synonyms=somalloc=nouserintercepts", /* the heap stays the runtime's */
      "--track-origins=yes",
      "--error-limit=no",
      "--num-callers=50",
      "--keep-debuginfo=yes",
      "--show-leak-kinds=none",
      "--run-libc-freeres=no",
      "--run-cxx-freeres=no",
      "--vgdb=no",
      "--xml=yes",
      "-v", /* twice, for the modules' addresses */
      "-v",
  };
  struct arguments words = {0};
  arguments_add(&words, memcheck_find());
  for (size_t i = 0; i < LENGTH_OF(options); i++) arguments_add(&words, options[i]);
  arguments_add(&words, file_option("--log-file", folder, "log"));
  arguments_add(&words, file_option("--xml-file", folder, "xml"));
  /* A command with no instrumented code can only be a launcher, such as libtool's scripts. Valgrind
   * must follow it to the program. */
  if (!binary_read(program).units && !has_uninit_code(program))
    arguments_add(&words, "--trace-children=yes");
  arguments_add(&words, path_in(NULL, program));
  while (*arguments) arguments_add(&words, *arguments++);
  return words;
}

/* With this variable, Valgrind would ask debuginfod servers about every library, in every run. */
void memcheck_prepare(void) { unsetenv("DEBUGINFOD_URLS"); }

uint64_t memcheck_limit(uint64_t timeout) { return STARTUP_MS + SLOWDOWN * timeout; }

static int is_ours(const struct dirent *entry) { return after(entry->d_name, PREFIX) != NULL; }

/* In order of process id, since a child's log does not repeat the modules of its parent's. */
char *memcheck_collect(const char *folder) {
  char *text;
  size_t size;
  FILE *out = checked(open_memstream(&text, &size));
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_ours, versionsort);
  for (int i = 0; i < count; i++) {
    char *path = format("%s/%s", folder, entries[i]->d_name);
    char *part =
        ftell(out) < LONGEST_MEMCHECK_OUTPUT ? file_head(path, LONGEST_MEMCHECK_OUTPUT) : NULL;
    if (part) fprintf(out, "%s\n", part);
    free(part);
    free(path);
    free(entries[i]);
  }
  free(entries);
  fclose(out);
  return checked(text);
}

char *memcheck_trouble(const struct memcheck_output *output, int status, const char *errors,
                       int native_status) {
  if (output->unknown_instruction)
    return format("Valgrind met an instruction that it does not know; build for an older "
                  "processor, without -march=native or AVX-512");
  /* A process that executes another program never reports that it finished, so an unfinished one is
   * a failure only together with a bad status or a complaint. */
  bool broke_off = output->finished < output->started && (status || output->complaint);
  bool failed = broke_off || !output->started;
  if (!failed && (!status || native_status == STATUS_UNKNOWN || status == native_status))
    return NULL;
  char *end = child_describe(status), *last = text_last_line(errors);
  const char *words = failed && output->complaint ? output->complaint : last;
  char *trouble = format("%s (%s%s%.160s)",
                         failed ? "Valgrind failed" : "the program fails only under Valgrind", end,
                         *words ? ", after: " : "", words);
  free(last);
  free(end);
  return trouble;
}
