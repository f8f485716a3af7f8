#include "report/places.h"

#include "arch/x86_64/syscall_entry.h"
#include "base/process.h"
#include "base/signal_action.h"
#include "common/hash.h"
#include "common/text.h"
#include "report/lists/ignore.h"
#include "report/lists/suppressions.h"
#include "report/symbols.h"
#include "rettoken-abi.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

enum {
  MOST_PLACES = 1 << 14,
  MOST_INLINED = 64,
  STACK_BYTES = 4 << 20,
  LONGEST_NAME = 4096,
  PATIENCE_SECONDS = 120, /* the child may need a lock that another thread held at the fork */
};

static struct known_place *table;
static struct span ignore_list;

void places_init(struct span list) {
  ignore_list = list;
  table = sys_map(MOST_PLACES * sizeof *table, true);
  if (!table) sys_fatal("no memory for the places of known errors");
}

static const struct link_map *module_of(uintptr_t pc) {
  struct dl_find_object found;
  return _dl_find_object((void *)pc, &found) == 0 ? found.dlfo_link_map : NULL;
}

/* Each run may open a library at another address. */
struct known_place *places_find(uintptr_t pc) {
  const struct link_map *module = module_of(pc);
  uint64_t key = module ? hash_add(HASH_START, module->l_name, strlen(module->l_name)) : HASH_START;
  uintptr_t offset = pc - (module ? module->l_addr : 0);
  key = hash_add(key, &offset, sizeof offset) ?: 1;
  for (size_t i = 0; i < MOST_PLACES; i++) {
    struct known_place *place = &table[(key + i) % MOST_PLACES];
    uint64_t found = __atomic_load_n(&place->key, __ATOMIC_RELAXED);
    if (!found && __atomic_compare_exchange_n(&place->key, &found, key, false, __ATOMIC_RELAXED,
                                              __ATOMIC_RELAXED))
      return place;
    if (found == key) return place;
  }
  return NULL;
}

static bool is_resolved(const struct known_place *place) {
  return !place || __atomic_load_n(&place->resolved, __ATOMIC_ACQUIRE);
}

/* The same folders that triage passes over. */
static bool is_system_header(const char *file) {
  if (!file) return false;
  for (const char *at = file; *at; at++)
    if (text_starts_with(at, "/include/c++/")) return true;
  return text_starts_with(file, "/usr/include/") || text_starts_with(file, "/usr/lib/gcc/");
}

static void resolve_in_runtime(struct known_place *place, uintptr_t pc) {
  Dl_info info;
  place->intercepts = dladdr((void *)pc, &info) && info.dli_sname &&
                      !text_starts_with(info.dli_sname, RETTOKEN_ENTRY_PREFIX);
  if (!place->intercepts) return;
  /* With _FORTIFY_SOURCE, a call of NAME becomes one of __NAME_chk. */
  char plain[64];
  struct text text = text_on(plain, sizeof plain);
  size_t length = strlen(info.dli_sname), added = sizeof "___chk" - 1;
  if (length > added && text_starts_with(info.dli_sname + length - 4, "_chk"))
    text_add(&text, "%.*s", (int)(length - added), info.dli_sname + 2);
  place->suppresses = suppressions_name(SUPPRESS_INTERCEPTOR, info.dli_sname) ||
                      (text.length && suppressions_name(SUPPRESS_INTERCEPTOR, plain));
}

static bool suppresses_function(const char *name) {
  char buffer[LONGEST_NAME];
  return name &&
         (suppressions_name(SUPPRESS_VIA_FUNCTION, name) ||
          suppressions_name(SUPPRESS_VIA_FUNCTION, ignore_demangle(name, buffer, sizeof buffer)));
}

static void describe(struct known_place *place, uintptr_t pc, const struct source_place *source) {
  char buffer[sizeof place->name / 2];
  struct text text = text_on(place->name, sizeof place->name);
  uintptr_t offset = 0;
  const char *module = symbols_module(pc, &offset);
  if (source->function)
    text_add(&text, "%s ", ignore_demangle(source->function, buffer, sizeof buffer));
  if (source->file)
    text_add(&text, "%s:%d", text_file_name(source->file), source->line);
  else
    text_add(&text, "(%s+0x%lx)", text_file_name(module ?: "<unknown module>"), offset);
}

/* A function does not answer for those that are inlined into it, or a list would hide more errors
 * with each level of optimisation. */
static void resolve_in_program(struct known_place *place, uintptr_t pc) {
  struct source_place nesting[MOST_INLINED];
  size_t count = symbols_nesting(pc, nesting, MOST_INLINED), at = count;
  uintptr_t offset;
  const char *module = symbols_module(pc, &offset), *symbol = symbols_function(pc);
  place->borrowed = true;
  while (at > 0 && place->borrowed) {
    const struct source_place *source = &nesting[--at];
    place->borrowed = is_system_header(source->file);
    place->ignored |=
        (source->function && ignore_names_function(ignore_list, source->function)) ||
        (source->file && ignore_names_source(ignore_list, source->file, source->line));
  }
  /* Debug information has only the bare name of a static function of C++. */
  if (at == 0 && symbol) place->ignored |= ignore_names_function(ignore_list, symbol);
  describe(place, pc, &nesting[at]);
  place->suppresses =
      (module && suppressions_name(SUPPRESS_VIA_LIBRARY, module)) || suppresses_function(symbol);
  for (size_t i = 0; i < count; i++) place->suppresses |= suppresses_function(nesting[i].function);
}

struct work {
  const uintptr_t *pcs;
  size_t count;
};

static long resolve_all(void *data) {
  const struct work *work = data;
  for (const uintptr_t *pc = work->pcs; pc < work->pcs + work->count; pc++) {
    struct known_place *place = places_find(*pc);
    if (!is_resolved(place)) place->resolver = (int)SYS(getpid, 0);
  }
  for (const uintptr_t *pc = work->pcs; pc < work->pcs + work->count; pc++) {
    struct known_place *place = places_find(*pc);
    if (is_resolved(place)) continue;
    (symbols_in_runtime(*pc) ? resolve_in_runtime : resolve_in_program)(place, *pc);
    __atomic_store_n(&place->resolved, true, __ATOMIC_RELEASE);
  }
  return 0;
}

/* The child is no part of the run: nothing watches it, limits it or counts its errors. */
static __attribute__((noreturn)) void run_child(struct work *work) {
  syscall_handler = NULL;
  this_run = (struct this_run){0};
  process.fuzzed = process.fills = false;
  SYS(close_range, 0, UINT32_MAX, 0);
  set_action(SIGALRM, &(struct kernel_action){0}, NULL);
  change_signal_mask(SIG_UNBLOCK, signal_bit(SIGALRM));
  SYS(alarm, PATIENCE_SECONDS);
  char *stack = sys_map(STACK_BYTES, false);
  if (stack) sys_call_on_stack(work, resolve_all, (uintptr_t)stack + STACK_BYTES);
  for (;;) SYS(exit_group, 0);
}

/* A child that an earlier run has started may still be at work. Once it has died, nobody may be
 * there to collect it, so the wait has a limit too. */
static void await_other_child(const struct known_place *place) {
  for (long waited_ms = 0;
       !is_resolved(place) && place->resolver > 0 && waited_ms < PATIENCE_SECONDS * 1000L &&
       SYS(kill, place->resolver, 0) == 0;
       waited_ms++)
    SYS(nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
}

void places_resolve(const uintptr_t *pcs, size_t count) {
  enum { FAILED = -1 };
  bool needed = false;
  for (size_t i = 0; i < count; i++) {
    const struct known_place *place = places_find(pcs[i]);
    await_other_child(place);
    needed |= !is_resolved(place) && place->resolver != FAILED;
  }
  if (!needed) return;
  uint64_t mask = change_signal_mask(SIG_BLOCK, ~signal_bit(SIGTERM));
  /* It sends no SIGCHLD, and the program's calls of wait do not see it. */
  long child = SYS(clone, 0, NULL, NULL, NULL, 0);
  if (child == 0) run_child(&(struct work){pcs, count});
  if (child > 0) SYS(wait4, child, NULL, __WCLONE, NULL);
  change_signal_mask(SIG_SETMASK, mask);
  bool failed = false;
  for (size_t i = 0; i < count; i++) {
    struct known_place *place = places_find(pcs[i]);
    failed |= !is_resolved(place);
    if (!is_resolved(place) && child > 0) place->resolver = FAILED;
  }
  if (failed)
    message_warn("cannot %s to name the place of an error, so it is reported even if it is known",
                 child < 0 ? "start a process" : "read the debug information");
}
