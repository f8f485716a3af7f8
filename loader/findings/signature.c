#include "findings/signature.h"

#include "elf/system_libraries.h"
#include "util/hash.h"
#include "util/util.h"

#include <string.h>

enum { PAGE_OFFSET_MASK = 0xfff };

static uint64_t hash_address(const struct frame *frame) {
  return hash_number(hash_text(HASH_START, frame->module ? basename(frame->module) : ""),
                     frame->offset);
}

static uint64_t hash_function(const struct frame *frame) {
  return frame->function ? hash_text(HASH_START, frame->function) : hash_address(frame);
}

static uint64_t hash_line(const struct frame *frame) {
  if (!frame->file) return hash_address(frame);
  return hash_number(hash_text(hash_function(frame), basename(frame->file)), frame->line);
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; text && *prefixes; prefixes++)
    if (after(text, *prefixes)) return true;
  return false;
}

bool frame_is_in_runtime(const struct frame *frame) {
  return frame->module && after(basename(frame->module), "libminshadow.so");
}

bool frame_is_in_system(const struct frame *frame) {
  static const char *const tools[] = {"vgpreload_", LIBFUZZER_MODULE, NULL};
  return frame->module &&
         (is_system_library(frame->module) || starts_with_any(basename(frame->module), tools));
}

bool frame_is_own(const struct frame *frame) {
  static const char *const functions[] = {
      "__interceptor_", "___interceptor_", "__asan",       "__lsan",          "__msan", "__ubsan",
      "__sanitizer",    "__rettoken_",     "operator new", "operator delete", NULL};
  static const char *const folders[] = {"/usr/include/", "/usr/lib/gcc/", NULL};
  if (frame->in_driver || (frame->module ? frame_is_in_system(frame) : !frame->file)) return false;
  if (frame->file && strstr(frame->file, "/include/c++/")) return false;
  return !starts_with_any(frame->function, functions) && !starts_with_any(frame->file, folders) &&
         !(frame->function && is_one_of(frame->function, "_start"));
}

/* A stack overflows at any point of a cycle, so only the set of frames that recur counts. Returns
 * its hash, or 0 for other findings; `top` gets the first of them. */
static uint64_t hash_cycle(const struct finding *finding, uint64_t (*hash)(const struct frame *),
                           size_t *top) {
  if (strcmp(finding->kind, "stack-overflow") != 0) return 0;
  uint64_t hashes[MAX_FRAMES], sum = 0;
  for (size_t i = 0; i < finding->depth; i++) {
    hashes[i] = hash(&finding->frames[i]);
    size_t earlier = 0;
    for (size_t j = 0; j < i; j++) earlier += hashes[j] == hashes[i];
    /* Count a frame where it appears for the third time. Twice is not enough, since a frame on top
     * of the cycle can repeat one by chance. */
    if (earlier != 2 || !frame_is_own(&finding->frames[i])) continue;
    if (!sum) *top = i;
    sum += hashes[i];
  }
  return sum;
}

/* A timeout stops a loop at any point, so only its function counts. If that has no name, the place
 * from which it was called stands for it. `top` gets the function's frame. */
static uint64_t hash_loop(const struct finding *finding, size_t *top) {
  for (size_t i = 0; i < finding->depth; i++) {
    const struct frame *frame = &finding->frames[i];
    if (!frame_is_own(frame)) continue;
    if (*top < i) return hash_address(frame);
    *top = i;
    if (frame->function) return hash_function(frame);
  }
  return 0;
}

struct stack_hash stack_hash_of(const struct finding *raw) {
  size_t top, count = 0;
  uint64_t cycle = hash_cycle(raw, hash_address, &top);
  uint64_t hash = hash_number(hash_text(HASH_START, raw->kind), cycle);
  struct stack_hash result = {{hash}};
  for (size_t i = 0; !cycle && i < raw->depth && count < HASHED_FRAMES; i++)
    if (frame_is_own(&raw->frames[i]))
      result.prefix[++count] = hash = hash_number(hash, hash_address(&raw->frames[i]));
  while (count < HASHED_FRAMES) result.prefix[++count] = hash;
  return result;
}

/* Copies modules and offsets from a raw stack to the symbolized stack of another run, which names
 * none. Only an address's offset within its page is the same in both runs. Inlining and recursion
 * both repeat an address, so runs of equal addresses are paired. Returns how many frames were
 * matched; `prefix_depth` gets, for each, the number of own raw frames down to it. */
static size_t adopt_modules(struct finding *symbolized, const struct finding *raw,
                            size_t *prefix_depth) {
  size_t next = 0, own = 0, i = 0;
  const struct frame *partner = NULL;
  for (; i < symbolized->depth; i++) {
    struct frame *frame = &symbolized->frames[i];
    if (!partner || frame->pc != frame[-1].pc) {
      if (next == raw->depth) break;
      partner = &raw->frames[next];
      for (; next < raw->depth && raw->frames[next].pc == partner->pc; next++)
        own += frame_is_own(&raw->frames[next]);
    }
    if (partner->module && ((frame->pc ^ partner->pc) & PAGE_OFFSET_MASK)) break;
    frame->module = partner->module;
    frame->offset = partner->offset;
    prefix_depth[i] = own;
  }
  return i;
}

bool signature_identify(struct finding *symbolized, const struct finding *raw, unsigned frames,
                        struct signature *signature) {
  if (strcmp(symbolized->kind, raw->kind) != 0) return false;
  size_t prefix_depth[MAX_FRAMES], matched = adopt_modules(symbolized, raw, prefix_depth);
  *signature =
      (struct signature){hash_text(HASH_START, symbolized->kind), symbolized->depth, HASHED_FRAMES};
  if (strcmp(symbolized->kind, TIMEOUT_KIND) == 0) {
    signature->id = hash_number(signature->id, hash_loop(symbolized, &signature->top));
    return true;
  }
  uint64_t cycle = hash_cycle(symbolized, hash_function, &signature->top), callee = 0;
  if (cycle) {
    signature->id = hash_number(signature->id, cycle);
    return true;
  }
  unsigned taken = 0;
  for (size_t i = 0; i < symbolized->depth && taken < frames; i++) {
    const struct frame *frame = &symbolized->frames[i];
    if (!frame_is_own(frame) || hash_function(frame) == callee) continue;
    if (i >= matched) return false;
    if (!taken) signature->top = i;
    callee = hash_function(frame);
    signature->id = hash_number(signature->id, taken ? callee : hash_line(frame));
    if (++taken == frames && prefix_depth[i] && prefix_depth[i] < HASHED_FRAMES)
      signature->prefix_depth = prefix_depth[i];
  }
  return true;
}

struct signature signature_of_symbolized(const struct finding *symbolized, unsigned frames) {
  struct finding copy = *symbolized;
  struct signature signature = {0};
  signature_identify(&copy, symbolized, frames, &signature);
  return signature;
}
