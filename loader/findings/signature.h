/* What makes two findings the same bug.
 *
 * own frame   One in the program or its libraries: not in a sanitizer, a harness's driver, or the C
 *             or C++ library.
 * raw         Not symbolized: a frame is a module and an offset.
 * stack hash  Hashes of a raw stack. They are cheap, but hold for one build only.
 * signature   The kind, the source line of the top own frame, and the functions of the next ones.
 *             For a stack overflow, the functions that recur; for a timeout, the function that
 *             loops. Its hash is the bug's id.
 */
#ifndef RETTOKEN_LOADER_FINDINGS_SIGNATURE_H
#define RETTOKEN_LOADER_FINDINGS_SIGNATURE_H

#include "findings/report.h"

#define LIBFUZZER_MODULE "librettoken-libfuzzer.so"

enum { HASHED_FRAMES = 16, MAX_SIGNATURE_FRAMES = 8 };

struct stack_hash {
  uint64_t prefix[HASHED_FRAMES + 1]; /* [n] covers the kind and the top n own frames */
};

struct signature {
  uint64_t id;
  size_t top;          /* the frame to blame; the finding's depth if none is its own */
  size_t prefix_depth; /* equal stack_hash.prefix[prefix_depth] means an equal signature */
};

/* By the frame's module. The system's are the runtime, Valgrind's, and the C and C++ libraries. */
bool frame_is_in_runtime(const struct frame *frame);
bool frame_is_in_system(const struct frame *frame);

bool frame_is_own(const struct frame *frame);

struct stack_hash stack_hash_of(const struct finding *raw);

/* Makes the signature from the top `frames` own frames. `symbolized` gets its frames' modules from
 * `raw`, and may be a copy of `raw`. Returns false if the two are not the same finding. */
bool signature_identify(struct finding *symbolized, const struct finding *raw, unsigned frames,
                        struct signature *signature);

/* For a finding whose frames have both their symbols and their modules. */
struct signature signature_of_symbolized(const struct finding *symbolized, unsigned frames);

#endif
