#include "engines/libfuzzer/library/hints.h"

#include "arch/x86_64/distinct_callers.h"
#include "engines/libfuzzer/library/host.h"

#include <stdlib.h>
#include <string.h>

void *__libc_realloc(void *block, size_t size);
void __sanitizer_cov_trace_cmp1(uint64_t first, uint64_t second);
void __sanitizer_cov_trace_cmp2(uint64_t first, uint64_t second);
void __sanitizer_cov_trace_cmp4(uint64_t first, uint64_t second);
void __sanitizer_cov_trace_cmp8(uint64_t first, uint64_t second);
void __sanitizer_weak_hook_memcmp(uintptr_t site, const void *first, const void *second,
                                  size_t size, int result);
void __sanitizer_weak_hook_memmem(uintptr_t site, const void *text, size_t text_size,
                                  const void *word, size_t word_size, void *result);

/* Comparisons are dear, so they are reported only in the first runs of each period. Periods are
 * counted in runs, not in time, so that -seed repeats a campaign. */
enum { PERIOD = 8192, RUNS_REPORTED = 1024 };
enum { RUNS_PER_WORD = 16, LONGEST_WORD = 64 };

static enum hints_use use;
static unsigned long runs;

/* Each is a byte with its length, and then the word. */
static const uint8_t **words;
static size_t word_count, word_room;

/* libFuzzer remembers only a few comparisons, and only those of 4 or 8 bytes. So it is spared the
 * ones that are met already, or that a mutation of one byte soon meets. */
static void sample_integers(const struct integer_comparison *comparison) {
  uint64_t first = comparison->first, second = comparison->second;
  if (first == second || (first | second) <= UINT8_MAX) return;
  if ((first | second) <= UINT32_MAX)
    __sanitizer_cov_trace_cmp4(first, second);
  else
    __sanitizer_cov_trace_cmp8(first, second);
}

/* libFuzzer tells comparisons apart by the address that calls it. */
static void profile_integers(const struct integer_comparison *comparison) {
  static void (*const by_size[])(uint64_t, uint64_t) = {[1] = __sanitizer_cov_trace_cmp1,
                                                        [2] = __sanitizer_cov_trace_cmp2,
                                                        [4] = __sanitizer_cov_trace_cmp4,
                                                        [8] = __sanitizer_cov_trace_cmp8};
  call_from_distinct_place(comparison->first, comparison->second, by_size[comparison->size],
                           comparison->site);
}

/* libFuzzer takes two operands of one size. Where they differ in size it gets what they have in
 * common, and the longer one as a word of its own. */
static void report_bytes(const struct bytes_comparison *comparison) {
  const uint8_t *first = comparison->first, *second = comparison->second;
  size_t first_size = comparison->first_size, second_size = comparison->second_size;
  uintptr_t site = comparison->site;
  if (comparison->function == BYTES_SEARCHED) {
    __sanitizer_weak_hook_memmem(site, first, first_size, second, second_size, NULL);
    return;
  }
  size_t common = lesser(lesser(first_size, second_size), LONGEST_WORD);
  __sanitizer_weak_hook_memcmp(site, first, second, common, memcmp(first, second, common));
  if (first_size != second_size)
    __sanitizer_weak_hook_memmem(site, NULL, 0, first_size > second_size ? first : second,
                                 greater(first_size, second_size), NULL);
}

static const struct comparison_listener sampling = {sample_integers, report_bytes},
                                        profiling = {profile_integers, report_bytes};

void hints_add_words(const struct rettoken_module *module) {
  for (const uint8_t *word = module->words; word < module->words_end; word += 1 + *word) {
    if (word_count == word_room) {
      word_room = 2 * word_room + 64;
      if (!(words = __libc_realloc((void *)words, word_room * sizeof *words))) abort();
    }
    words[word_count++] = word;
  }
}

void hints_start(enum hints_use wanted) {
  use = wanted;
  if (use == HINTS_AS_COVERAGE) __rettoken_libfuzzer_host.listen(&profiling);
}

void hints_begin_run(void) {
  if (use == HINTS_UNUSED) return;
  unsigned long run = runs++;
  if (use == HINTS_FOR_MUTATIONS && (run % PERIOD == 0 || run % PERIOD == RUNS_REPORTED))
    __rettoken_libfuzzer_host.listen(run % PERIOD ? NULL : &sampling);
  if (word_count && run % RUNS_PER_WORD == 0) {
    const uint8_t *word = words[run / RUNS_PER_WORD % word_count];
    __sanitizer_weak_hook_memmem(0, NULL, 0, word + 1, *word, NULL);
  }
}
