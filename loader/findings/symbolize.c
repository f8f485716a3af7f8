#include "findings/symbolize.h"

#include "elf/libraries.h"
#include "elf/sections.h"
#include "findings/signature.h"
#include "util/files.h"
#include "util/util.h"

#include <backtrace.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

struct module {
  const char *path;
  struct backtrace_state *state;
  bool demangler; /* a process that loads the module has one */
  struct module *next;
};

struct place {
  FILE *out;
  bool demangle;
  const struct frame *frame;
  unsigned number; /* of the next frame in this stack */
  const char *symbol;
};

static void ignore_error(void *data, const char *message, int number) {
  (void)data, (void)message, (void)number;
}

static bool has_demangler(const char *path) {
  if (access(path, R_OK) != 0) return false;
  struct elf_file file = elf_file_open(path);
  bool found = section_holds(&file, ".dynstr", "libstdc++.so.6") ||
               elf_file_exports(&file, "__cxa_demangle");
  elf_file_close(&file);
  return found;
}

static bool loads_demangler(const char *path, const char *directory) {
  if (has_demangler(path)) return true;
  char *listing = library_listing_in(path, directory, NULL);
  for (struct library library; library_next(&listing, &library);)
    if (has_demangler(path_in(directory, library.path))) return true;
  return false;
}

/* NULL if the module is no readable file. libbacktrace cannot free its state, so each module's is
 * made once, and kept. */
static const struct module *module_at(const char *path, const struct invocation *invocation) {
  static struct module *modules;
  for (const struct module *module = modules; module; module = module->next)
    if (strcmp(module->path, path) == 0) return module;
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, R_OK) != 0) return NULL;
  struct module *module = checked(malloc(sizeof *module));
  path = format("%s", path);
  *module = (struct module){path, backtrace_create_state(path, false, ignore_error, NULL),
                            loads_demangler(path, invocation->directory), modules};
  return modules = module;
}

static const struct module *module_of(const struct frame *frame,
                                      const struct invocation *invocation) {
  return frame->module && frame_is_own(frame) ? module_at(frame->module, invocation) : NULL;
}

/* The runtime borrows the demangler of the program's C++ library. Without a shared one, as after
 * -static-libstdc++, a replay shows mangled names, and the bug's id is made from those. */
static bool replay_demangles(const char *report, const struct invocation *invocation) {
  const struct module *module = module_at(invocation->path, invocation);
  bool found = module && module->demangler;
  char *text = format("%s", report), *rest = text;
  struct frame frame;
  for (char *line; !found && (line = strsep(&rest, "\n"));)
    found = report_parse_frame(line, &frame) && (module = module_of(&frame, invocation)) &&
            module->demangler;
  free(text);
  return found;
}

static int take_first_base(struct dl_phdr_info *info, size_t size, void *base) {
  (void)size;
  *(uintptr_t *)base = info->dlpi_addr;
  return 1;
}

/* The address at which libbacktrace expects a frame. It assumes that the file it reads is this
 * process's executable. So it places a position-independent file at our own base, and any other
 * where it was linked. */
static uintptr_t address_of(const struct frame *frame) {
  uintptr_t base = 0;
  if (frame->pc != frame->offset) dl_iterate_phdr(take_first_base, &base);
  return base + frame->offset;
}

static void print_frame(struct place *place, const char *function, const char *file, int line) {
  char *readable = place->demangle && function && after(function, "_Z")
                       ? __cxa_demangle(function, NULL, NULL, NULL)
                       : NULL;
  fprintf(place->out, "    #%u 0x%" PRIx64, place->number++, place->frame->pc);
  if (function) fprintf(place->out, " in %s", readable ?: function);
  if (file)
    fprintf(place->out, " %s:%d\n", file, line);
  else if (place->frame->module)
    fprintf(place->out, " (%s+0x%" PRIx64 ")\n", place->frame->module, place->frame->offset);
  else
    fputs(" (<unknown module>)\n", place->out);
  free(readable);
}

static void on_symbol(void *place, uintptr_t pc, const char *name, uintptr_t value,
                      uintptr_t size) {
  (void)pc, (void)value, (void)size;
  ((struct place *)place)->symbol = name;
}

/* Called for each inlined function at the place, innermost first. */
static int on_line(void *data, uintptr_t pc, const char *file, int line, const char *function) {
  (void)pc;
  struct place *place = data;
  if (file) print_frame(place, function ?: place->symbol, file, line);
  return 0;
}

static void print_place(struct place *place, const struct frame *frame,
                        const struct module *module) {
  unsigned first = place->number;
  *place = (struct place){place->out, place->demangle, frame, first, frame->function};
  struct backtrace_state *state = module ? module->state : NULL;
  if (state) {
    backtrace_syminfo(state, address_of(frame), on_symbol, ignore_error, place);
    backtrace_pcinfo(state, address_of(frame), on_line, ignore_error, place);
  }
  if (place->number == first) print_frame(place, place->symbol, frame->file, (int)frame->line);
}

char *symbolize_report(const char *report, const struct invocation *invocation) {
  char *text;
  size_t size;
  struct place place = {.out = checked(open_memstream(&text, &size)),
                        .demangle = replay_demangles(report, invocation)};
  while (*report) {
    int length = (int)strcspn(report, "\n");
    char *line = format("%.*s", length, report);
    struct frame frame;
    if (report_parse_frame(line, &frame)) {
      print_place(&place, &frame, module_of(&frame, invocation));
    } else {
      fprintf(place.out, "%.*s\n", length, report);
      place.number = 0;
    }
    free(line);
    report += length + (report[length] == '\n');
  }
  fclose(place.out);
  return checked(text);
}
