#include "findings/uninit_errors.h"

#include "findings/signature.h"
#include "util/escape.h"
#include "util/util.h"

#include <inttypes.h>
#include <string.h>

/* How many frames the filter compares: as many as tell two bugs apart by default. That is enough to
 * see past a program's wrapper of malloc. */
enum { TELLING_FRAMES = 3 };

/* The top frame that is the program's own, or NULL. */
static const struct frame *first_own(const struct finding *finding) {
  for (size_t i = 0; i < finding->depth; i++)
    if (frame_is_own(&finding->frames[i])) return &finding->frames[i];
  return NULL;
}

struct finding uninit_error_blame(const struct uninit_error *error) {
  struct finding blamed =
      first_own(&error->at) || !first_own(&error->origin) ? error->at : error->origin;
  memcpy(blamed.kind, UNINIT_KIND, sizeof UNINIT_KIND);
  return blamed;
}

bool uninit_error_admit(struct uninit_error_filter *filter, const struct uninit_error *error) {
  struct finding blamed = uninit_error_blame(error);
  uint64_t place = signature_of_symbolized(&blamed, TELLING_FRAMES).id;
  uint64_t origin = stack_hash_of(&error->origin).prefix[TELLING_FRAMES];
  size_t earlier = 0;
  for (size_t i = 0; i < filter->count; i++) {
    if (filter->places[i] == place) return false;
    earlier += filter->origins[i] == origin;
  }
  if (filter->count == MOST_ERRORS ||
      earlier >= (first_own(&error->at) ? MOST_ERRORS_PER_ORIGIN : 1))
    return false;
  filter->places[filter->count] = place;
  filter->origins[filter->count++] = origin;
  return true;
}

static void print_path(FILE *out, const char *path, const char *strip_prefix) {
  const char *cut = strstr(path, strip_prefix);
  print_escaped(out, cut ? cut + strlen(strip_prefix) : path, "");
}

static void print_place(FILE *out, const struct frame *frame, const char *strip_prefix) {
  if (frame->file) {
    print_path(out, frame->file, strip_prefix);
    fprintf(out, ":%u", frame->line);
  } else if (frame->module) {
    fputc('(', out);
    print_path(out, frame->module, strip_prefix);
    fprintf(out, "+0x%" PRIx64 ")", frame->offset);
  } else {
    fputs("(<unknown module>)", out);
  }
}

static void print_function(FILE *out, const struct frame *frame) {
  if (!frame->function) return;
  bool intercepted = frame_is_in_runtime(frame) && !strchr(frame->function, '(');
  fputs(intercepted ? " in __interceptor_" : " in ", out);
  print_escaped(out, frame->function, "");
}

static void print_stack(FILE *out, const struct finding *stack, const char *strip_prefix) {
  for (size_t i = 0; i < stack->depth; i++) {
    fprintf(out, "    #%zu 0x%" PRIx64, i, stack->frames[i].pc);
    print_function(out, &stack->frames[i]);
    fputc(' ', out);
    print_place(out, &stack->frames[i], strip_prefix);
    fputc('\n', out);
  }
  fputs(stack->depth ? "\n" : "    <empty stack>\n\n", out);
}

void uninit_error_print(FILE *out, const struct uninit_error *error, const char *strip_prefix) {
  fputs("=================================================================\n", out);
  say(out, "==%lu==ERROR: AddressSanitizer: " UNINIT_KIND " at pc 0x%012" PRIx64, error->pid,
      error->at.depth ? error->at.frames->pc : 0);
  say(out, "Memcheck: %s", error->what);
  print_stack(out, &error->at, strip_prefix);
  if (*error->origin.kind) {
    say(out, "  Uninitialized value was created by a %s allocation", error->origin.kind);
    print_stack(out, &error->origin, strip_prefix);
  }
  fputs("SUMMARY: AddressSanitizer: " UNINIT_KIND, out);
  const struct frame *top = first_own(&error->at) ?: first_own(&error->origin);
  if (top) {
    fputc(' ', out);
    print_place(out, top, strip_prefix);
    print_function(out, top);
  }
  fputs("\nReported by rettoken " PACKAGE_VERSION ", mode uninit.\n", out);
}
