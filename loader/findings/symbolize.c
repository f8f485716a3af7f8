#include "findings/symbolize.h"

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
  struct module *next;
};

struct place {
  FILE *out;
  const struct frame *frame;
  unsigned number; /* of the next frame in this stack */
  const char *symbol;
};

static void ignore_error(void *data, const char *message, int number) {
  (void)data, (void)message, (void)number;
}

/* NULL if the module is no readable file. libbacktrace cannot free its state, so each module's is
 * made once, and kept. */
static const struct module *module_at(const char *path) {
  static struct module *modules;
  for (const struct module *module = modules; module; module = module->next)
    if (strcmp(module->path, path) == 0) return module;
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, R_OK) != 0) return NULL;
  struct module *module = checked(malloc(sizeof *module));
  path = format("%s", path);
  *module = (struct module){path, backtrace_create_state(path, false, ignore_error, NULL), modules};
  return modules = module;
}

static const struct module *module_of(const struct frame *frame) {
  return frame->module && frame_is_own(frame) ? module_at(frame->module) : NULL;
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
  char *readable =
      function && after(function, "_Z") ? __cxa_demangle(function, NULL, NULL, NULL) : NULL;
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
  *place = (struct place){place->out, frame, first, frame->function};
  struct backtrace_state *state = module ? module->state : NULL;
  if (state) {
    backtrace_syminfo(state, address_of(frame), on_symbol, ignore_error, place);
    backtrace_pcinfo(state, address_of(frame), on_line, ignore_error, place);
  }
  if (place->number == first) print_frame(place, place->symbol, frame->file, (int)frame->line);
}

char *symbolize_report(const char *report) {
  char *text;
  size_t size;
  struct place place = {.out = checked(open_memstream(&text, &size))};
  while (*report) {
    int length = (int)strcspn(report, "\n");
    char *line = format("%.*s", length, report);
    struct frame frame;
    if (report_parse_frame(line, &frame)) {
      print_place(&place, &frame, module_of(&frame));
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
