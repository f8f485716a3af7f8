#include "pools/words.h"

#include "pools/aside.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/single_threaded.h>

/* What is kept aside for a redzone's token whose boundary has been lowered: this, plus the old
 * boundary. */
#define LOWERED ((uint64_t)0xb0 << 56)

static inline uintptr_t page_end(uintptr_t address) { return align_up(address + 1, PAGE_BYTES); }

static inline bool is_manual(uint64_t tag) { return kind_is_manual(kind_of(tag)) && is_tag(tag); }

/* This futex call adds 0 to a word, and fails if it cannot. It wakes nobody who could mind. */
static bool can_write(uintptr_t word) {
  static uint32_t other;
  return SYS(futex, &other, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
             FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7f7)) >= 0;
}

/* Readies a page for tokens. NULL if it cannot take them. */
static inline struct aside_page *open_page(uintptr_t word) {
  struct aside_page *page = aside_find(word) ?: aside_make(word);
  if (!page || (!page->writable && !(page->writable = can_write(word)))) return NULL;
  page->has_tokens = true;
  return page;
}

static inline struct aside_page *page_with_tokens(uintptr_t word) {
  struct aside_page *page = aside_find(word);
  return page && page->has_tokens ? page : NULL;
}

static inline bool keep(struct aside_page *page, uintptr_t word, uint64_t value) {
  if (!page->copy && value && !aside_add_copy(page)) return false;
  if (page->copy) *aside_slot(page, word) = value;
  return true;
}

static inline uint64_t kept(const struct aside_page *page, uintptr_t word) {
  const word_t *copy = __atomic_load_n(&page->copy, __ATOMIC_ACQUIRE);
  return copy ? copy[word % PAGE_BYTES / 8] : 0;
}

/* The tag of the word after this one, or no tag if that cannot be read. */
static inline uint64_t tag_after(uintptr_t word) {
  uintptr_t next = word + 8;
  bool readable = next % PAGE_BYTES || page_with_tokens(next) || sys_readable(next);
  return readable ? tag_at(next) : RETTOKEN_TAGS;
}

/* How many of a word's leading bytes are good. */
static inline unsigned good_bytes(uintptr_t word) {
  if (!marked(word)) return 8;
  if (is_tag(tag_at(word))) return 0;
  uint64_t tag = tag_after(word);
  if (!is_tag(tag)) return 8;
  return kind_of(tag) >= RETTOKEN_HEAD_MALLOC ? 0 : boundary_of(tag) ?: 8;
}

/* The first byte of a partly poisoned word that holds the mark. At the end of a page a check does
 * not look at the next word unless the very byte does. */
static inline unsigned first_marked(uintptr_t word, unsigned boundary) {
  return (word + 8) % PAGE_BYTES ? 7 : boundary;
}

/* Poisons the rest of a word, from `start` on. */
static void pad(uintptr_t start) {
  uintptr_t word = align_down(start, 8), next = word + 8;
  uint64_t tag = tag_after(word);
  bool ends_object = kind_of(tag) == RETTOKEN_HEAP || kind_of(tag) == RETTOKEN_GLOBAL;
  if (!poison_exact || !is_tag(tag) || !(ends_object || is_manual(tag))) return;
  struct aside_page *page = open_page(word), *next_page = open_page(next);
  if (!page || !next_page || !keep(page, word, *word_at(word) & UINT64_MAX << start % 8 * 8))
    return;
  if (ends_object && !keep(next_page, next, LOWERED + boundary_of(tag))) return;
  for (unsigned i = first_marked(word, start % 8); i < 8; i++) ((uint8_t *)word)[i] = RETTOKEN_MARK;
  set_boundary(next, start % 8);
}

static inline bool is_lowered(uintptr_t token, uint64_t tag) {
  if (kind_of(tag) != RETTOKEN_HEAP && kind_of(tag) != RETTOKEN_GLOBAL) return false;
  struct aside_page *page = page_with_tokens(token);
  return page && align_down(kept(page, token), 8) == LOWERED;
}

/* Undoes pad for the word before `token`, if that is a token and has been used so. */
static void unpad(uintptr_t token) {
  uint64_t tag = tag_at(token);
  if (!is_tag(tag) || !boundary_of(tag)) return;
  unsigned boundary = 0;
  if (is_lowered(token, tag)) {
    boundary = kept(aside_find(token), token) % 8;
    keep(aside_find(token), token, 0);
  } else if (!is_manual(tag)) {
    return;
  }
  uintptr_t word = token - 8;
  struct aside_page *page = page_with_tokens(word);
  if (page && marked(word) && !is_tag(tag_at(word))) {
    uint64_t value = kept(page, word);
    for (unsigned i = first_marked(word, boundary_of(tag)); i < 8; i++)
      ((uint8_t *)word)[i] = value >> i * 8;
    keep(page, word, 0);
  }
  set_boundary(token, boundary);
}

static inline void unpad_word(uintptr_t word) {
  if (marked(word) && ((word + 8) % PAGE_BYTES || page_with_tokens(word + 8))) unpad(word + 8);
}

/* Makes tokens of whole words in one page. */
static inline void displace(uintptr_t start, uintptr_t end, unsigned kind) {
  struct aside_page *page = open_page(start);
  for (uintptr_t word = start; page && word < end; word += 8) {
    if (UNLIKELY(marked(word))) {
      if (!good_bytes(word)) continue;
      unpad_word(word);
    }
    if (!keep(page, word, *word_at(word))) return;
    __atomic_store_n(word_at(word), token_for(word, tag_of(kind, 0)), __ATOMIC_RELEASE);
  }
}

CLEARS_REGISTERS void words_poison(uintptr_t start, uintptr_t end, unsigned kind) {
  uintptr_t first = align_up(start, 8), last = align_down(end, 8);
  /* The last word counts if the rest of it is poisoned already. */
  if (end != last && open_page(last) && good_bytes(last) <= end % 8) last += 8;
  for (uintptr_t at = first; at < last; at = page_end(at))
    displace(at, lesser(page_end(at), last), kind);
  if (start == first || last < first || !open_page(first - 8)) return;
  if (good_bytes(first - 8) <= start % 8) return;
  unpad_word(first - 8);
  pad(start);
}

/* Threads without checks may meet one token together, and the first may then write to its word. */
static inline void restore(struct aside_page *page, uintptr_t word, uint64_t token) {
  uint64_t value = kept(page, word);
  if (__libc_single_threaded)
    *word_at(word) = value;
  else if (!__atomic_compare_exchange_n(word_at(word), &token, value, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
    return;
  if (value) *aside_slot(page, word) = 0;
}

/* Undoes displace and pad for whole words in one page. */
static inline void put_back(struct aside_page *page, uintptr_t start, uintptr_t end) {
  for (uintptr_t word = start; word < end; word += 8) {
    if (!marked(word) && (word = poison_next_mark(word, end)) == end) break;
    uint64_t tag = tag_at(word);
    if (!is_tag(tag)) unpad_word(word);
    if (!is_manual(tag)) continue;
    if (boundary_of(tag)) unpad(word);
    restore(page, word, token_for(word, tag_of(kind_of(tag), 0)));
  }
}

static void empty(struct aside_page *page) {
  page->has_tokens = false;
  if (!page->copy) return;
  memset(page->copy, 0, PAGE_BYTES);
  aside_drop_copy(page);
}

CLEARS_REGISTERS void words_unpoison(uintptr_t start, uintptr_t end) {
  uintptr_t at = align_down(start, 8), last = align_down(end, 8);
  bool splits = end != last && page_with_tokens(last) && good_bytes(last) < end % 8;
  if (splits) last += 8;
  for (struct aside_page *page; at < last && (page = aside_find(at) ?: aside_next(&at, last));
       at = page_end(at)) {
    if (!page->has_tokens) continue;
    put_back(page, at, lesser(page_end(at), last));
    if (at % PAGE_BYTES == 0 && at + PAGE_BYTES <= last) empty(page);
  }
  if (splits && good_bytes(last - 8) > end % 8) pad(end);
}

void words_forget(uintptr_t start, uintptr_t end) {
  uintptr_t at = align_up(start, PAGE_BYTES);
  for (struct aside_page *page; (page = aside_next(&at, align_down(end, PAGE_BYTES)));
       at += PAGE_BYTES) {
    if (page->has_tokens) empty(page);
    if (page->writable) page->writable = false;
  }
}

CLEARS_REGISTERS bool words_hold(uintptr_t byte) {
  uintptr_t word = align_down(byte, 8);
  if (!page_with_tokens(word) || !marked(word)) return false;
  if (is_tag(tag_at(word))) return is_manual(tag_at(word));
  uint64_t tag = tag_after(word);
  if (!is_tag(tag)) return false;
  if (!is_lowered(word + 8, tag)) return is_manual(tag);
  return byte % 8 < (kept(aside_find(word + 8), word + 8) % 8 ?: 8);
}
