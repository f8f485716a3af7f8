/* What makes two findings the same bug.
 *
 * own frame   One in the program or its libraries: not in a sanitizer, nor in the C or C++ library.
 * trace       Hashes of an unsymbolized stack. They are cheap, but hold for one build only.
 * identity    The kind, the source line of the top own frame, and the functions of the next ones.
 *             For a stack overflow, the functions that recur.
 */
#ifndef RETTOKEN_LOADER_FINDINGS_SIGNATURE_H
#define RETTOKEN_LOADER_FINDINGS_SIGNATURE_H

#include "findings/report.h"

enum { TRACE_DEPTH = 16, MAX_IDENTITY_FRAMES = 8 };

struct trace {
  uint64_t prefix[TRACE_DEPTH + 1]; /* [n] covers the kind and the top n own frames */
};

struct identity {
  uint64_t id;
  size_t top;   /* the frame to blame; the finding's depth if none is its own */
  size_t reach; /* findings with the same trace.prefix[reach] have this identity too */
};

/* By the frame's module. The system's are the runtime, Valgrind's, and the C and C++ libraries. */
bool frame_is_in_runtime(const struct frame *frame);
bool frame_is_in_system(const struct frame *frame);

bool frame_is_own(const struct frame *frame);

struct trace signature_trace(const struct finding *raw);

/* `named` is a symbolized finding, and gets its frames' modules from `raw`; it may be a copy of
 * `raw`. Returns false if the two are not the same finding. */
bool signature_identify(struct finding *named, const struct finding *raw, unsigned frames,
                        struct identity *identity);

/* For a finding whose frames have both their symbols and their modules. */
struct identity signature_of_named(const struct finding *named, unsigned frames);

#endif
