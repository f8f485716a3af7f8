#include "findings/uninit_errors.h"

#include "findings/signature.h"
#include "util/escape.h"
#include "util/util.h"

#include <inttypes.h>
#include <string.h>

/* As many as tell two bugs apart by default. It also sees through a wrapper of malloc. */
enum { TELLING_FRAMES = 3 };

/* NULL if there is none. */
static const struct frame *first_own(const struct finding *finding) {
  for (size_t i = 0; i < finding->depth; i++)
    if (frame_is_own(&finding->frames[i])) return &finding->frames[i];
  return NULL;
}

struct finding use_blame(const struct use *use) {
  struct finding blamed = first_own(&use->at) || !first_own(&use->origin) ? use->at : use->origin;
  memcpy(blamed.kind, USE_KIND, sizeof USE_KIND);
  return blamed;
}

bool use_admit(struct use_filter *filter, const struct use *use) {
  struct finding blamed = use_blame(use);
  uint64_t place = signature_of_named(&blamed, TELLING_FRAMES).id;
  uint64_t origin = signature_trace(&use->origin).prefix[TELLING_FRAMES];
  size_t earlier = 0;
  for (size_t i = 0; i < filter->count; i++) {
    if (filter->places[i] == place) return false;
    earlier += filter->origins[i] == origin;
  }
  if (filter->count == MOST_USES || earlier >= (first_own(&use->at) ? MOST_USES_PER_ORIGIN : 1))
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

void use_print(FILE *out, const struct use *use, const char *strip_prefix) {
  fputs("=================================================================\n", out);
  say(out, "==%lu==ERROR: AddressSanitizer: " USE_KIND " at pc 0x%012" PRIx64, use->pid,
      use->at.depth ? use->at.frames->pc : 0);
  say(out, "Memcheck: %s", use->what);
  print_stack(out, &use->at, strip_prefix);
  if (*use->origin.kind) {
    say(out, "  Uninitialized value was created by a %s allocation", use->origin.kind);
    print_stack(out, &use->origin, strip_prefix);
  }
  fputs("SUMMARY: AddressSanitizer: " USE_KIND, out);
  const struct frame *top = first_own(&use->at) ?: first_own(&use->origin);
  if (top) {
    fputc(' ', out);
    print_place(out, top, strip_prefix);
    print_function(out, top);
  }
  fputs("\nReported by rettoken " PACKAGE_VERSION ", mode uninit.\n", out);
}
