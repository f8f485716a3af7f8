#include "report/recovery.h"

#include "base/process.h"
#include "base/real.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "campaign/kept.h"
#include "common/options.h"
#include "common/text.h"
#include "heap/damage.h"
#include "report/lists/ignore.h"
#include "report/lists/suppressions.h"
#include "report/output.h"
#include "report/places.h"
#include "report/symbols.h"
#include "server/shared.h"
#include "server/verdict.h"
#include "unit-recovers.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* So many of the program's frames are searched for one that is not from a system's header. */
enum { MOST_BORROWED = 32 };

EXPORT const char *__asan_default_suppressions(void) __attribute__((weak));

void (*recovery_on_early_end)(void);

static bool has_suppressions, has_reported;

/* The first error that this run has ignored. It is valid if verdict_ignored_errors is not 0. */
static struct {
  char kind[64];
  const char *place;
  long process; /* that is to give the closing line; 0 if only suppressions have applied */
} first;

static struct span read_ignore_list(void) {
  struct span list = {0}, bad;
  if (!options.ignore[0]) return list;
  const char *problem = lines_read_file(options.ignore, &list);
  if (problem) sys_fatal("RETTOKEN_OPTIONS: cannot read ignore=%s: %s", options.ignore, problem);
  unsigned number = ignore_find_bad_line(list, &bad);
  if (number)
    sys_fatal("%s:%u: '%.*s' names no place to ignore; write fun:NAME, src:FILE or src:FILE:LINE",
              options.ignore, number, (int)lesser(span_length(bad), 80), bad.start);
  return list;
}

/* Not inlined, because of its large frame. */
static __attribute__((noinline)) bool names_file(const char *variable, char *path) {
  struct options parsed = {0};
  char error[1];
  options_parse(&parsed, process_variable(variable), OPTION_ASAN, error, sizeof error);
  memcpy(path, parsed.suppressions, sizeof parsed.suppressions);
  return path[0];
}

static bool is_the_options_file(const char *path) {
  return memcmp(path, options.suppressions, strlen(path) + 1) == 0;
}

/* The leak checker reads the option's file itself. That may be the one of LSAN_OPTIONS, which is
 * only for leaks, and hides the one of ASAN_OPTIONS. */
static void read_suppression_files(void) {
  char path[OPTION_PATH_MAX];
  bool is_lsans = names_file("LSAN_OPTIONS", path) && is_the_options_file(path);
  if (!is_lsans && !options.detect_leaks) suppressions_try_file(options.suppressions);
  if (is_lsans && names_file("ASAN_OPTIONS", path) &&
      !(options.detect_leaks && is_the_options_file(path)))
    suppressions_try_file(path);
}

void recovery_init(void) {
  const char *text = __asan_default_suppressions ? __asan_default_suppressions() : NULL;
  if (text) suppressions_add(text, strlen(text), "__asan_default_suppressions");
  if (options.suppressions[0]) read_suppression_files();
  has_suppressions = suppressions_cover_interceptors();
  if (!options.ignore[0] && !has_suppressions && (options.halt_on_error || process.fuzzed)) return;
  places_init(read_ignore_list());
  damage_init();
  unwind_share_rules();
}

bool recovery_is_built_in(void) { return traits.unit_flags & RETTOKEN_UNIT_RECOVERS; }

static void note_ignored(const char *kind, const struct known_place *place, bool by_list) {
  if (shared) __atomic_add_fetch(&shared->counts.ignored_errors, 1, __ATOMIC_RELAXED);
  if (__atomic_fetch_add(&verdict_ignored_errors, 1, __ATOMIC_RELAXED) == 0) {
    struct text text = text_on(first.kind, sizeof first.kind);
    text_add(&text, "%s", kind);
    first.place = place->name;
  }
  if (by_list && !first.process && !process.fuzzed) first.process = SYS(getpid, 0);
}

/* A search for the frame that is to blame: the first of the program's own. */
struct search {
  bool resolves;
  struct known_place *place;
  unsigned borrowed;
};

static bool search_goes_past(struct search *search, uintptr_t pc) {
  if (!kept_counts_frame(pc)) return true;
  struct known_place *place = search->place = places_find(pc);
  if (!place || !search->resolves) return false;
  if (!__atomic_load_n(&place->resolved, __ATOMIC_ACQUIRE)) places_resolve(&pc, 1);
  return place->borrowed && !place->ignored && ++search->borrowed < MOST_BORROWED;
}

static bool visit(const struct unwound_frame *frame, void *search) {
  return search_goes_past(search, frame->pc - !frame->interrupted);
}

/* An ignored error may lie in a hot loop, so this tries the cached rules of unwinding first. */
static struct known_place *find_place(const ucontext_t *context, bool resolves) {
  struct search search = {.resolves = resolves};
  struct unwind_cursor cursor = unwind_cursor_above(__builtin_frame_address(0));
  if (!context && range_has(this_thread.stack, cursor.sp)) {
    do
      if (!search_goes_past(&search, cursor.pc - 1)) return search.place;
    while (unwind_quickly(&cursor, this_thread.stack) == UNWIND_MOVED);
  }
  search = (struct search){.resolves = resolves};
  if (context)
    unwind_interrupted(visit, &search);
  else
    unwind_slowly(visit, &search);
  return search.place;
}

static bool note_if_ignored(const char *kind, const struct known_place *place) {
  if (place && place->ignored) note_ignored(kind, place, true);
  return place && place->ignored;
}

bool recovery_ignores(const char *kind, const ucontext_t *context) {
  return options.ignore[0] && !this_thread.unwinding &&
         note_if_ignored(kind, find_place(context, true));
}

bool recovery_ignores_at(const char *kind, const struct stack *stack) {
  struct search search = {.resolves = true};
  if (!stack || !options.ignore[0]) return recovery_ignores(kind, NULL);
  for (size_t i = 0; i < stack->depth && search_goes_past(&search, stack->pcs[i]);) i++;
  return note_if_ignored(kind, search.place);
}

/* The interceptor is the outermost of the runtime's frames that the program's first follows. */
static __attribute__((noinline)) bool is_suppressed(const char *kind) {
  struct stack stack;
  stack_capture(&stack);
  size_t caller = 0;
  while (caller < stack.depth && !kept_counts_frame(stack.pcs[caller])) caller++;
  size_t from = lesser(caller, stack.depth - 1);
  while (stack.depth && from > 0 && !symbols_in_runtime(stack.pcs[from])) from--;
  if (caller == stack.depth) return false;
  places_resolve(stack.pcs + from, stack.depth - from);
  const struct known_place *interceptor = places_find(stack.pcs[from]);
  const struct known_place *blamed = places_find(stack.pcs[caller]);
  if (!interceptor || !interceptor->intercepts || !blamed) return false;
  for (size_t i = from; i < stack.depth; i++) {
    const struct known_place *place = places_find(stack.pcs[i]);
    if (!place || !place->suppresses || (i > from && place->intercepts)) continue;
    note_ignored(kind, blamed, false);
    return true;
  }
  return false;
}

/* Under a fuzzer the run is a crash anyway, so it may as well end. */
enum recovery recovery_judge(const char *kind, const ucontext_t *context, bool of_range) {
  int error = errno;
  bool known =
      recovery_ignores(kind, context) || (has_suppressions && of_range && is_suppressed(kind));
  errno = error;
  if (known) return RECOVERY_SILENT;
  if (options.halt_on_error || process.fuzzed || !recovery_is_built_in()) return RECOVERY_NONE;
  struct known_place *place = find_place(context, false);
  has_reported = true;
  return place && __atomic_exchange_n(&place->reported, true, __ATOMIC_RELAXED)
             ? RECOVERY_SILENT
             : RECOVERY_AFTER_REPORT;
}

static const char *plural(unsigned long count) { return count == 1 ? "" : "s"; }

void recovery_end_run(bool is_intact) {
  int status = has_reported ? (int)(options.exitcode ?: 1) : 0;
  if (!process.fuzzed)
    message_warn("the run ends early, since it cannot go on after its last %s error",
                 has_reported ? "reported or ignored" : "ignored");
  if (recovery_on_early_end) recovery_on_early_end();
  if (is_intact || !this_run.by_reset) _exit(status);
  for (;;) SYS(exit_group, status);
}

void recovery_print_earlier(void) {
  unsigned long count = verdict_ignored_errors;
  if (count && first.place)
    output("This error came after %lu ignored error%s, which may have caused it. The first was %s "
           "in %s.\n",
           count, plural(count), first.kind, first.place);
}

void recovery_note_exit(void) {
  unsigned long count = verdict_ignored_errors;
  if (!count || !first.process || first.process != SYS(getpid, 0)) return;
  first.process = 0;
  message_warn("ignored %lu error%s; the first was %s in %s", count, plural(count), first.kind,
               first.place);
}
