#include "pools/frames.h"

#include "base/thread.h"
#include "base/window.h"
#include "pools/words.h"

#include <sys/single_threaded.h>

/* The flag is a boundary in a redzone's second word, where none has a meaning. */
enum { FLAG = 1 };

/* From the lowest address that was last poisoned in a variable, to its redzone. */
static THREAD_LOCAL struct range recent;

uintptr_t frames_stack_end(uintptr_t address) {
  struct thread owner;
  if (range_has(this_thread.stack, address)) return this_thread.stack.end;
  if (__libc_single_threaded || range_has(window.heap, address)) return 0;
  return thread_owning(address, &owner) ? owner.stack.end : 0;
}

/* The first token of a frame's own at or after `word`, or 0. */
static uintptr_t next_redzone(uintptr_t word, uintptr_t stack_end) {
  for (uintptr_t end = align_down(stack_end, 8) - 8; (word = poison_next_mark(word, end)) < end;
       word += 8)
    if (is_tag(tag_at(word)) && !kind_is_manual(kind_of(tag_at(word)))) return word;
  return 0;
}

static bool follows_variable(uintptr_t redzone) {
  return redzone && (token_is(redzone, RETTOKEN_STACK) || token_is(redzone, RETTOKEN_ALLOCA)) &&
         token_is(redzone + 8, kind_of(tag_at(redzone)));
}

static bool is_flagged(uintptr_t redzone) {
  return follows_variable(redzone) && boundary_of(tag_at(redzone + 8)) == FLAG;
}

/* The contents of a dead frame need not be put back, and the bytes around may be in use again. */
static void clear(uintptr_t start, uintptr_t end) {
  poison_clear(start, end, RETTOKEN_USER, RETTOKEN_USER);
  poison_clear(start, end, RETTOKEN_CONTAINER, RETTOKEN_CONTAINER);
}

CLEARS_REGISTERS bool frames_flag(uintptr_t start, uintptr_t stack_end) {
  if (range_has(recent, start) && recent.end < stack_end && is_flagged(recent.end)) return true;
  uintptr_t word = align_down(start, 8), redzone = next_redzone(word, stack_end);
  if (!follows_variable(redzone)) return false;
  recent = (struct range){start, redzone};
  if (is_flagged(redzone)) return true;
  /* The flag must not revive what an earlier frame has left in this variable. */
  uintptr_t lowest =
      range_has(this_thread.stack, word) ? (uintptr_t)__builtin_frame_address(0) : word;
  while (word > lowest && (!is_tag(tag_at(word - 8)) || kind_is_manual(kind_of(tag_at(word - 8)))))
    word -= 8;
  clear(word, redzone);
  *word_at(redzone + 8) = token_for(redzone + 8, tag_of(kind_of(tag_at(redzone)), FLAG));
  return true;
}

CLEARS_REGISTERS bool frames_clear_if_stale(uintptr_t byte, uintptr_t stack_end) {
  uintptr_t token = token_behind(byte), redzone = next_redzone(token, stack_end);
  if (is_flagged(redzone)) return false;
  clear(token, token + 8);
  return true;
}
