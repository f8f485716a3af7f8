#include "start/idle_options.h"

#include "base/process.h"
#include "base/real.h"
#include "base/sys.h"
#include "common/options.h"
#include "common/text.h"
#include "modes/select.h"
#include "pools/pools.h"
#include "report/lists/suppressions.h"
#include "report/recovery.h"

#include <string.h>

EXPORT const char *__asan_default_options(void) __attribute__((weak));
EXPORT const char *__lsan_default_options(void) __attribute__((weak));

#define OFF "0|false|no"
#define ON "1|true|yes"

/* Keys of ASan's that rettoken does not read, with the values that ask for what it does anyway. */
static const struct {
  const char *keys, *values;
} fulfilled[] = {
    {"check_initialization_order|strict_init_order|detect_odr_violation|"
     "detect_invalid_pointer_pairs|soft_rss_limit_mb|mmap_limit_mb|"
     "max_free_fill_size|handle_sigtrap|handle_ioctl|coverage|verbosity|help|atexit|print_stats|"
     "print_scariness|print_suppressions|print_module_map|print_cmdline|print_legend|"
     "dump_registers|dedup_token_length|log_exe_name|log_to_syslog|symbolize_vs_style|"
     "sleep_before_dying|start_deactivated|disable_coredump|report_objects",
     OFF},
    {"print_summary|print_stacktrace|allow_user_segv_handler|use_sigaltstack|"
     "leak_check_at_exit|check_malloc_usable_size|symbolize_inline_frames|report_globals|"
     "poison_heap|replace_str|replace_intrin",
     ON},
    {"color", "never|auto"},
    {"stack_trace_format", "DEFAULT"},
};

/* These tune or repair parts of ASan that rettoken lacks, so nothing is lost with them. */
static const char irrelevant[] =
    "verify_asan_link_order|protect_shadow_gap|unmap_shadow_on_exit|use_madv_dontdump|"
    "no_huge_pages_for_shadow|clear_shadow_mmap_threshold|external_symbolizer_path|"
    "allow_addr2line|fast_unwind_on_malloc|fast_unwind_on_fatal|fast_unwind_on_check|"
    "allocator_release_to_os_interval_ms|thread_local_quarantine_size_kb|min_uar_stack_size_log|"
    "max_uar_stack_size_log|intercept_tls_get_addr";

/* A place that options come from, such as a variable. Later origins override earlier ones. */
struct origin {
  const char *name, *text;
  enum reading { READ_AS_ASAN, READ_AS_OWN, NOT_READ } reading;
};

/* The reason "needs mode A or B". It holds until the next call. */
static const char *needs(unsigned modes) {
  static char buffer[128];
  struct text reason = text_on(buffer, sizeof buffer);
  text_add(&reason, "needs mode ");
  modes_add_names(&reason, modes);
  return buffer;
}

/* Like judge, for the keys of ASan's that work only in some modes. NULL for all other keys.
 * A program without instrumented code gets no warning: it may yet open a library in such a mode. */
static const char *judge_by_mode(const struct option_pair *pair) {
  bool instrumented = traits.unit_flags, on = option_is_among(ON, pair->value);
  if (option_is_among("detect_stack_use_after_return", pair->key) && on) {
    unsigned able = modes_with_checks(CHECKS_ASAN) | modes_with_checks(CHECKS_TOKENS);
    return !instrumented || (modes_present() & able) ? "" : needs(able);
  }
  if (!option_is_among("allow_user_poisoning", pair->key) || !on) return NULL;
  bool works = pools_can_poison() || (modes_present() & modes_with_map());
  return works || !instrumented ? "" : "needs all objects rebuilt in a mode with checks";
}

/* Why the pair does nothing, or "" if the user has what it asks for. */
static const char *judge(const struct option_pair *pair, enum reading reading) {
  const char *reason = judge_by_mode(pair);
  if (reason) return reason;
  if (option_is_among(irrelevant, pair->key)) return "";
  for (size_t i = 0; i < COUNT_OF(fulfilled); i++)
    if (option_is_among(fulfilled[i].keys, pair->key) &&
        option_is_among(fulfilled[i].values, pair->value))
      return "";
  struct options applied = options;
  switch (options_apply(&applied, pair, reading == READ_AS_OWN ? OPTION_OWN : OPTION_ASAN)) {
  case OPTION_UNKNOWN: return "not supported";
  case OPTION_MISPLACED: return "belongs in RETTOKEN_OPTIONS";
  case OPTION_BAD_VALUE: return "bad value";
  case OPTION_APPLIED: break;
  }
  if (reading == NOT_READ && memcmp(&applied, &options, sizeof options) != 0)
    return "belongs in RETTOKEN_OPTIONS";
  if (option_is_among("suppressions", pair->key) && pair->value.length &&
      !suppressions_cover_interceptors() && !options.detect_leaks)
    return "only for leaks, with detect_leaks=1";
  if (option_is_among("halt_on_error", pair->key) && !applied.halt_on_error &&
      !recovery_is_built_in())
    return "needs a build with -fsanitize-recover=address";
  return "";
}

static bool has_key(const char *text, struct option_word key) {
  for (struct option_pair pair; options_next(&text, &pair);)
    if (pair.key.length == key.length && memcmp(pair.key.start, key.start, key.length) == 0)
      return true;
  return false;
}

/* Lists each key=value pair of `origin` that does nothing, with the reason. It skips a key that is
 * set again, later in `origin` or in one of the origins from there to `end`. */
static void list_idle(struct text *list, const struct origin *origin, const struct origin *end) {
  enum { LONGEST_PAIR = 80 };
  const char *rest = origin->text;
  bool named = false;
  for (struct option_pair pair; options_next(&rest, &pair);) {
    const char *reason = judge(&pair, origin->reading);
    bool overridden = !*reason || has_key(rest, pair.key);
    for (const struct origin *later = origin + 1; later < end && !overridden; later++)
      overridden = has_key(later->text, pair.key);
    if (overridden) continue;
    if (!named) text_add(list, "%sin %s", list->length ? "; " : "", origin->name);
    text_add(list, "%s %.*s (%s)", named ? "," : "",
             (int)lesser(rest - pair.key.start, LONGEST_PAIR), pair.key.start, reason);
    named = true;
  }
}

/* Not inlined, so that a run under a fuzzer does not touch the pages of this large frame. */
static __attribute__((noinline)) void check_origins(void) {
  const struct origin origins[] = {
      {"MSAN_OPTIONS", process.fills ? process_variable("MSAN_OPTIONS") : NULL, NOT_READ},
      {"__asan_default_options", __asan_default_options ? __asan_default_options() : NULL,
       READ_AS_ASAN},
      {"__lsan_default_options", __lsan_default_options ? __lsan_default_options() : NULL,
       READ_AS_ASAN},
      {"ASAN_OPTIONS", process_variable("ASAN_OPTIONS"), READ_AS_ASAN},
      {"LSAN_OPTIONS", process_variable("LSAN_OPTIONS"), READ_AS_ASAN},
      {"RETTOKEN_OPTIONS", process_variable("RETTOKEN_OPTIONS"), READ_AS_OWN}};
  const struct origin *end = origins + COUNT_OF(origins);
  static char buffer[1280];
  struct text list = text_on(buffer, sizeof buffer);
  for (const struct origin *origin = origins; origin < end; origin++) list_idle(&list, origin, end);
  if (list.length)
    message_warn("these options do nothing here: %s; `man libminshadow` lists those that work",
                 buffer);
}

/* A run under Memcheck repeats one that has already warned. */
void idle_options_warn(void) {
  if (!process.fuzzed && !process.under_memcheck) check_origins();
}
