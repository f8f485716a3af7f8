/* The input is a program's output. Each finding in it must be well formed, and match itself. */
#include "harness.h"

#include "../../loader/findings/signature.h"

#include <ctype.h>

static void check_within(const char *part, const char *text, size_t size) {
  assert(!part || (part >= text && part + strlen(part) <= text + size));
}

static void check(struct finding *finding, const char *text, size_t size) {
  assert(*finding->kind && finding->depth <= MAX_FRAMES);
  for (const char *at = finding->kind; *at; at++) assert(isalnum(*at) || strchr("-_", *at));
  for (const struct frame *frame = finding->frames; frame < finding->frames + finding->depth;
       frame++) {
    check_within(frame->function, text, size);
    check_within(frame->file, text, size);
    check_within(frame->module, text, size);
  }
  const struct finding raw = *finding;
  struct signature signature;
  stack_hash_of(&raw);
  assert(signature_identify(finding, &raw, 3, &signature));
  assert(signature.top <= finding->depth && signature.prefix_depth <= HASHED_FRAMES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size);
  size_t length = strlen(text), count = 0;
  bool expected = report_has_finding(text);
  struct report_reader reader = {.rest = text};
  for (struct finding finding; report_next(&reader, &finding); count++)
    check(&finding, text, length);
  assert(expected == (count > 0));
  free(text);
  return 0;
}
