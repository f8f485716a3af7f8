#include "base/process.h"

#include "arch/x86_64/cpu.h"
#include "base/campaign.h"
#include "base/engine.h"
#include "base/real.h"
#include "base/sys.h"
#include "base/thread.h"
#include "base/window.h"
#include "common/options.h"

#include <unistd.h>

const struct engine *engine;
struct process process;
struct traits traits;
struct this_run this_run;

extern void *__libc_stack_end;
EXPORT const char *__asan_default_options(void) __attribute__((weak));
EXPORT const char *__lsan_default_options(void) __attribute__((weak));
/* A program defines these by being linked with -fsanitize=fuzzer, and with -fsanitize=leak. */
EXPORT extern const char __rettoken_harness __attribute__((weak));
EXPORT extern const char __rettoken_detects_leaks __attribute__((weak));

/* The words that the kernel leaves on the stack: argc, argv, NULL, the environment. It holds only
 * until the runtime has moved the stack. */
static long *first_stack(void) { return __libc_stack_end; }

const char *process_variable(const char *name) {
  char **entry = environ;
  if (!entry && !process.ready) entry = (char **)(first_stack() + first_stack()[0] + 2);
  for (; entry && *entry; entry++) {
    size_t length = 0;
    while (name[length] && name[length] == (*entry)[length]) length++;
    if (!name[length] && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}

/* The end of `phrase` in `text`, or NULL. It calls nothing, since libc may not be ready. */
static const char *after_phrase(const char *text, const char *phrase) {
  for (; text && *text; text++) {
    size_t length = 0;
    while (phrase[length] && phrase[length] == text[length]) length++;
    if (!phrase[length]) return text + length;
  }
  return NULL;
}

/* Where the user has set no options, newer fuzzers make up some that spare ASan its slow search for
 * uses after return. That is no wish of the user's, and is known by the options around it. */
static void read_sanitizer_variable(const char *name) {
  char error[256];
  const char *text = process_variable(name);
  unsigned wish = options.detect_stack_use_after_return;
  options_parse(&options, text, OPTION_ASAN, error, sizeof error);
  const char *rest = after_phrase(
      text, "handle_sigill=0:detect_stack_use_after_return=0:check_initialization_order=0");
  if (!rest) return;
  options.detect_stack_use_after_return = wish;
  options_parse(&options, rest, OPTION_ASAN, error, sizeof error);
}

static void read_options(void) {
  char error[256];
  const unsigned unset = 2; /* no value of a flag */
  options.detect_leaks = unset;
  if (__asan_default_options)
    options_parse(&options, __asan_default_options(), OPTION_ASAN, error, sizeof error);
  if (__lsan_default_options)
    options_parse(&options, __lsan_default_options(), OPTION_ASAN, error, sizeof error);
  read_sanitizer_variable("ASAN_OPTIONS");
  read_sanitizer_variable("LSAN_OPTIONS");
  if (process.fuzzed) options.symbolize = options.malloc_context_size = 0;
  if (!options_parse(&options, process_variable("RETTOKEN_OPTIONS"), OPTION_OWN, error,
                     sizeof error))
    sys_fatal("RETTOKEN_OPTIONS: %s", error);
  process.by_libfuzzer = &__rettoken_harness && libfuzzer_is_asked_for((char **)first_stack() + 1);
  if (options.detect_leaks == unset)
    options.detect_leaks = process.by_libfuzzer || &__rettoken_detects_leaks;
  if (process.fuzzed) options.abort_on_error = 1;
  if (process.fuzzed) options.detect_leaks = 0;
  /* The leak checker passes over blocks that have no stack trace, so it needs at least one
   * frame. */
  if (options.detect_leaks && !options.malloc_context_size) options.malloc_context_size = 1;
}

void process_init(void) {
  if (process.ready) return;
  cpu_init();
  engine = engine_find();
  process.fuzzed = engine != NULL;
  if (process.fuzzed) campaign_find();
  window_init();
  thread_init();
  read_options();
  process.ready = true;
}
