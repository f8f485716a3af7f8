#include "findings/drivers.h"

#include "findings/signature.h"
#include "util/util.h"

#include <string.h>

static bool is_named(const struct frame *frame, const char *functions) {
  return frame->function && is_one_of(frame->function, functions);
}

static bool is_in_own_libfuzzer(const struct frame *frame) {
  return frame->module && after(basename(frame->module), LIBFUZZER_MODULE);
}

static bool has_own_driver_source(const struct frame *frame) {
  return frame->file && (strstr(frame->file, "preload/engines/harness/") ||
                         strstr(frame->file, "preload/engines/libfuzzer/"));
}

/* A harness may have a namespace `fuzzer` of its own, so the names are spelled out further. */
static bool is_libfuzzer_function(const struct frame *frame) {
  static const char *const prefixes[] = {"Fuzzer::",        "FuzzerDriver(", "RunOneTest(",
                                         "PrintStackTrace", "MallocHook(",   "FreeHook(",
                                         "AlarmHandler(",   "CrashHandler(", "SegvHandler("};
  const char *name = frame->function ? after(frame->function, "fuzzer::") : NULL;
  for (size_t i = 0; name && i < LENGTH_OF(prefixes); i++)
    if (after(name, prefixes[i])) return true;
  return false;
}

static bool is_foreign_driver(const struct frame *frame) {
  return is_libfuzzer_function(frame) ||
         is_named(frame, "LLVMFuzzerRunDriver|ExecuteFilesOnyByOne");
}

/* Where the driver has no debugging information, its neighbours give it away: it has called the
 * harness, or, if that has left by a tail call, it has the names of rettoken's own driver. */
static bool is_driver_without_source(const struct finding *finding, size_t index) {
  const struct frame *frame = &finding->frames[index];
  if (frame->file || !frame->function) return false;
  if (index && is_named(frame - 1, "LLVMFuzzerTestOneInput"))
    return !is_named(frame, "LLVMFuzzerTestOneInput");
  if (index + 1 == finding->depth) return false;
  if (is_named(frame, "test"))
    return is_in_own_libfuzzer(frame + 1) || is_named(frame + 1, "run_stream");
  return is_named(frame, "run_stream") && is_named(frame + 1, "run_file|main");
}

/* Clang links its sanitizer into the program, beside libFuzzer, and leaves these names plain. */
static bool is_clangs_allocator(const struct finding *finding, const struct frame *frame) {
  if (frame->file || !is_named(frame, "malloc|calloc|realloc|reallocarray|free|strdup|memalign|"
                                      "posix_memalign|aligned_alloc"))
    return false;
  while (frame < finding->frames + finding->depth)
    if (is_libfuzzer_function(frame++)) return true;
  return false;
}

/* libFuzzer's frames can also be on top of the stack, when it reports from a hook or a handler. So
 * only below the program's frames, or below the driver's entry, is the rest the driver's too. */
void drivers_mark(struct finding *finding) {
  bool saw_program = false, rest = false;
  for (size_t i = 0; i < finding->depth; i++) {
    struct frame *frame = &finding->frames[i];
    bool sourceless = is_driver_without_source(finding, i);
    frame->in_driver = rest || sourceless || is_in_own_libfuzzer(frame) ||
                       has_own_driver_source(frame) || is_foreign_driver(frame);
    bool entry = frame->function && after(frame->function, "fuzzer::FuzzerDriver(");
    rest |= frame->in_driver && (saw_program || sourceless || entry);
    frame->in_driver |= is_clangs_allocator(finding, frame);
    saw_program |= frame_is_own(frame);
  }
}

/* The first release's driver called the harness through `run`, `run_stream`, `run_file` and `main`.
 * The first showed only with debugging information, and the third only for a named file. */
static void add_ids_of_first_driver(struct bug *bug, const struct finding *harness,
                                    unsigned frames) {
  static const char *const stacks[][5] = {{"run", "run_stream", "main"},
                                          {"run", "run_stream", "run_file", "main"},
                                          {"run_stream", "main"},
                                          {"run_stream", "run_file", "main"}};
  for (size_t i = 0; i < LENGTH_OF(stacks); i++) {
    struct finding former = *harness;
    for (const char *const *name = stacks[i]; *name && former.depth < MAX_FRAMES; name++)
      former.frames[former.depth++] = (struct frame){.function = *name, .file = "driver.c"};
    bug_add_former_id(bug, signature_of_symbolized(&former, frames).id);
  }
}

void drivers_add_former_ids(struct bug *bug, const struct finding *marked, unsigned frames) {
  struct finding former = *marked;
  size_t cut = marked->depth;
  while (cut && marked->frames[cut - 1].in_driver) cut--;
  if (cut == marked->depth) return;
  bool foreign = false, own = false;
  for (size_t i = cut; i < marked->depth; i++) {
    foreign |= is_foreign_driver(&marked->frames[i]);
    own |= is_in_own_libfuzzer(&marked->frames[i]);
  }
  if (foreign && !own) {
    for (size_t i = 0; i < former.depth; i++) former.frames[i].in_driver = false;
    bug_add_former_id(bug, signature_of_symbolized(&former, frames).id);
  } else {
    former.depth = cut;
    add_ids_of_first_driver(bug, &former, frames);
  }
}
