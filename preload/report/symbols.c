#include "report/symbols.h"

#include "base/campaign.h"
#include "base/real.h"
#include "base/thread.h"
#include "common/options.h"
#include "report/output.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

struct place {
  uintptr_t pc;
  unsigned number; /* of the next frame */
  bool summary, printed;
  const char *symbol;
  size_t hidden; /* how many inlined functions are yet to be left out */
};

bool symbols_in_runtime(uintptr_t pc) {
  return range_has((struct range){(uintptr_t)__ehdr_start, (uintptr_t)__etext}, pc);
}

static bool bare;

void symbols_set_bare(bool wanted) { bare = wanted; }

const char *symbols_shorten(const char *path) {
  if (bare) return path;
  size_t length = strlen(options.strip_path_prefix), whole = strlen(path);
  for (size_t at = 0; length && at + length <= whole; at++)
    if (memcmp(path + at, options.strip_path_prefix, length) == 0) return path + at + length;
  return path;
}

static void ignore_error(void *data, const char *message, int number) {
  (void)data, (void)message, (void)number;
}

static struct backtrace_state *state(void) {
  static struct backtrace_state *made;
  if (!made) made = backtrace_create_state(NULL, false, ignore_error, NULL);
  return made;
}

/* The runtime has a copy of its own, since a program may lack libstdc++.so. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static const char *demangled(const char *name) {
  if (name[0] != '_' || name[1] != 'Z') return name;
  thread_begin_exemption();
  const char *readable = __cxa_demangle(name, NULL, NULL, NULL);
  thread_end_exemption();
  return readable ?: name;
}

const char *symbols_module(uintptr_t pc, uintptr_t *offset) {
  struct dl_find_object found;
  if (_dl_find_object((void *)pc, &found) != 0) return NULL;
  const struct link_map *module = found.dlfo_link_map;
  static char executable[4096];
  if (!executable[0]) SYS(readlink, "/proc/self/exe", executable, sizeof executable - 1);
  *offset = pc - module->l_addr;
  return module->l_name[0] ? module->l_name : executable;
}

/* A library may have been loaded by a relative path, before or after a change of folder. */
static const char *absolute(const char *path) {
  static char buffer[PATH_MAX];
  struct text text = text_on(buffer, sizeof buffer);
  text_add(&text, "%s/%s", campaign.first_folder, path);
  if (SYS(access, buffer, F_OK) == 0) return buffer;
  text = text_on(buffer, sizeof buffer);
  campaign_add_absolute(&text, path);
  return SYS(access, buffer, F_OK) == 0 ? buffer : path;
}

static void print_module(uintptr_t pc) {
  uintptr_t offset;
  const char *path = symbols_module(pc, &offset);
  if (path && bare && path[0] != '/') path = absolute(path);
  if (path)
    output("(%s+0x%lx)", symbols_shorten(path), offset);
  else
    output("(<unknown module>)");
}

static void print_frame(struct place *place, const char *function, const char *file, int line) {
  function = function ? demangled(function) : NULL;
  if (!place->summary) output("    #%u 0x%lx", place->number++, place->pc);
  if (!place->summary && function) output(" in %s", function);
  output(" ");
  if (file)
    output("%s:%d", symbols_shorten(file), line);
  else
    print_module(place->pc);
  if (place->summary && function) output(" in %s", function);
  if (!place->summary) output("\n");
  place->printed = true;
}

static void on_symbol(void *data, uintptr_t pc, const char *name, uintptr_t value, uintptr_t size) {
  (void)pc, (void)value, (void)size;
  ((struct place *)data)->symbol = name;
}

/* Called for each inlined function at the place, innermost first. */
static int on_line(void *data, uintptr_t pc, const char *file, int line, const char *function) {
  (void)pc;
  struct place *place = data;
  if (place->hidden) {
    place->hidden--;
    return 0;
  }
  if (file) print_frame(place, function ?: place->symbol, file, line);
  return place->summary;
}

static void print_place(struct place *place, uintptr_t pc) {
  *place = (struct place){pc, place->number, place->summary, false, NULL, place->hidden};
  if (options.symbolize && !bare && state()) {
    backtrace_syminfo(state(), pc, on_symbol, ignore_error, place);
    backtrace_pcinfo(state(), pc, on_line, ignore_error, place);
  }
  if (!place->printed) print_frame(place, place->symbol, NULL, 0);
  place->hidden = 0;
}

/* Prints the frame of the runtime's function that the program called. It gets ASan's prefix
 * __interceptor_, by which tools that parse reports know to skip it. */
static void print_interceptor(struct place *place, uintptr_t pc) {
  Dl_info info;
  if (!dladdr((void *)pc, &info) || !info.dli_sname ||
      memcmp(info.dli_sname, RETTOKEN_ENTRY_PREFIX, sizeof RETTOKEN_ENTRY_PREFIX - 1) == 0)
    return;
  const char *name = info.dli_sname, *readable = demangled(name);
  output("    #%u 0x%lx in %s%s ", place->number++, pc, readable == name ? "__interceptor_" : "",
         readable);
  print_module(pc);
  output("\n");
}

static void print_stack(const uintptr_t *pcs, size_t count, size_t hidden_inlined) {
  struct place place = {.hidden = hidden_inlined};
  for (size_t i = 0; i < count; i++) {
    if (!symbols_in_runtime(pcs[i]))
      print_place(&place, pcs[i]);
    else if (place.number == 0 && (i + 1 == count || !symbols_in_runtime(pcs[i + 1])))
      print_interceptor(&place, pcs[i]);
  }
  output(place.number ? "\n" : "    <empty stack>\n\n");
}

void symbols_print_stack(const uintptr_t *pcs, size_t count) { print_stack(pcs, count, 0); }

void symbols_print_error_stack(const struct stack *stack) {
  print_stack(stack->pcs, stack->depth, stack->hidden_inlined);
}

void symbols_print_summary(const struct stack *stack) {
  struct place place = {.summary = true, .hidden = stack->hidden_inlined};
  for (size_t i = 0; i < stack->depth && !place.printed; i++) {
    if (!symbols_in_runtime(stack->pcs[i])) print_place(&place, stack->pcs[i]);
  }
}

const char *symbols_function(uintptr_t pc) {
  struct place place = {0};
  if (state()) backtrace_syminfo(state(), pc, on_symbol, ignore_error, &place);
  return place.symbol;
}

struct nesting {
  struct source_place *places;
  size_t count, most;
};

/* The innermost function comes first, so each goes before the others. */
static int add_outer(void *data, uintptr_t pc, const char *file, int line, const char *function) {
  (void)pc;
  struct nesting *nesting = data;
  nesting->count = lesser(nesting->count + 1, nesting->most);
  memmove(nesting->places + 1, nesting->places, (nesting->count - 1) * sizeof *nesting->places);
  nesting->places[0] = (struct source_place){function, file, line};
  return 0;
}

size_t symbols_nesting(uintptr_t pc, struct source_place *places, size_t most) {
  struct nesting nesting = {places, 0, most};
  places[0] = (struct source_place){0};
  if (!state()) return 1;
  backtrace_pcinfo(state(), pc, add_outer, ignore_error, &nesting);
  if (!places[0].function) places[0].function = symbols_function(pc);
  return greater(nesting.count, 1);
}

static int test_line(void *data, uintptr_t pc, const char *file, int line, const char *function) {
  (void)pc, (void)line;
  bool (*test)(const char *) = *(bool (**)(const char *))data;
  return (file && test(file)) || (function && test(demangled(function)));
}

static bool any_name_at(uintptr_t pc, bool (*test)(const char *)) {
  Dl_info info;
  if (symbols_in_runtime(pc))
    return dladdr((void *)pc, &info) && info.dli_sname && test(demangled(info.dli_sname));
  uintptr_t offset;
  const char *module = symbols_module(pc, &offset);
  if (module && test(module)) return true;
  if (!state()) return false;
  struct place place = {0};
  backtrace_syminfo(state(), pc, on_symbol, ignore_error, &place);
  return (place.symbol && test(demangled(place.symbol))) ||
         backtrace_pcinfo(state(), pc, test_line, ignore_error, (void *)&test);
}

bool symbols_any_name(const uintptr_t *pcs, size_t count, bool (*test)(const char *name)) {
  for (size_t i = 0; i < count; i++)
    if (any_name_at(pcs[i], test)) return true;
  return false;
}
