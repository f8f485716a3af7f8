#include "engines/libfuzzer/library/hints.h"

#include "arch/x86_64/distinct_callers.h"
#include "common/hash.h"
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

/* Comparisons are dear, so they are reported for a slice of runs, and then there is a pause. That
 * is one slice long for every so many comparisons that a run has made, up to a limit. None of it
 * depends on time, so that -seed repeats a campaign. */
enum { SLICE_RUNS = 1024, COMPARISONS_PER_SLICE_OF_PAUSE = 24, LONGEST_PAUSE = 7 };
enum { RUNS_PER_WORD = 16, LONGEST_WORD = 64 };

static enum hints_use use;
static unsigned long runs, slice_start;
static unsigned long reported; /* in this slice; threads may lose some of the count */

/* Each is a byte with its length, and then the word. */
static const uint8_t **words;
static size_t word_count, word_room;

/* libFuzzer remembers only a few comparisons, and only those of 4 or 8 bytes. So it is spared the
 * ones that are met already, or that a mutation of one byte soon meets. */
static void sample_integers(const struct integer_comparison *comparison) {
  uint64_t first = comparison->first, second = comparison->second;
  reported++;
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

/* libFuzzer keeps what is searched for in a larger table than what is compared. */
static void offer_word(const uint8_t *word, size_t size) {
  __sanitizer_weak_hook_memmem(0, NULL, 0, word, size, NULL);
}

/* An operand that stays the same from run to run is no part of the input, but a keyword. Threads
 * may race here, which only makes the guess worse. */
static void offer_if_constant(const uint8_t *operand, size_t size) {
  enum { RUNS_TO_BE_SURE = 8 };
  static struct sighting {
    uint64_t hash;
    unsigned long last_run, runs;
  } sightings[509];
  struct sighting *seen = &sightings[((uintptr_t)operand * 31 + size) % COUNT_OF(sightings)];
  if (size > LONGEST_WORD || seen->last_run == runs) return;
  uint64_t hash = hash_add((uintptr_t)operand, operand, size);
  *seen = (struct sighting){hash, runs, seen->hash == hash ? seen->runs + 1 : 1};
  if (seen->runs == RUNS_TO_BE_SURE) offer_word(operand, size);
}

/* libFuzzer compares operands of one size, so it gets what they have in common. */
static void report_bytes(const struct bytes_comparison *comparison) {
  const uint8_t *first = comparison->first, *second = comparison->second;
  size_t first_size = comparison->first_size, second_size = comparison->second_size;
  uintptr_t site = comparison->site;
  reported += 4; /* They cost about that much more. */
  if (comparison->function == BYTES_SEARCHED) {
    __sanitizer_weak_hook_memmem(site, first, first_size, second, second_size, NULL);
    return;
  }
  size_t common = lesser(lesser(first_size, second_size), LONGEST_WORD);
  __sanitizer_weak_hook_memcmp(site, first, second, common, memcmp(first, second, common));
  offer_if_constant(first, first_size);
  offer_if_constant(second, second_size);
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

static void end_slice(void) {
  size_t pause = lesser(reported / SLICE_RUNS / COMPARISONS_PER_SLICE_OF_PAUSE, LONGEST_PAUSE);
  slice_start = runs + pause * SLICE_RUNS;
  reported = 0;
  if (pause) __rettoken_libfuzzer_host.listen(NULL);
}

void hints_begin_run(void) {
  if (use == HINTS_UNUSED) return;
  if (use == HINTS_FOR_MUTATIONS) {
    if (runs == slice_start + SLICE_RUNS) end_slice();
    if (runs == slice_start) __rettoken_libfuzzer_host.listen(&sampling);
  }
  if (word_count && runs % RUNS_PER_WORD == 0) {
    const uint8_t *word = words[runs / RUNS_PER_WORD % word_count];
    offer_word(word + 1, *word);
  }
  runs++;
}
