/* Reads the reports of rettoken's runtime, and of the sanitizers whose shape they have. */
#ifndef RETTOKEN_LOADER_FINDINGS_REPORT_H
#define RETTOKEN_LOADER_FINDINGS_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For a crash that left no report, a replay makes one up: this line, and the signal's name. */
#define BARE_SIGNAL_LINE "The program left no report, and was ended by SIG"
/* The same for a hang: this line, and the time limit. */
#define BARE_HANG_LINE "The program left no report, and was stopped after "
#define LIBFUZZER_ERROR_MARK "== ERROR: libFuzzer: "

#define LEAK_KIND "memory-leak"
#define TIMEOUT_KIND "timeout"
#define OUT_OF_MEMORY_KIND "out-of-memory"
#define UBSAN_KIND "undefined-behavior"

enum { MAX_FRAMES = 64, KIND_SIZE = 64 };

struct frame {
  uint64_t pc;
  const char *function, *file, *module; /* each may be NULL */
  unsigned line;                        /* 0 if unknown */
  uint64_t offset;                      /* in the module */
  bool in_driver;                       /* see drivers.h */
};

/* One error, or one place that leaks. */
struct finding {
  char kind[KIND_SIZE];  /* not empty; only letters, digits, - and _ */
  const char *access;    /* "READ", "WRITE" or NULL */
  size_t access_size;    /* 0 if unknown */
  const char *message;   /* UBSan's; NULL for other findings */
  char check[KIND_SIZE]; /* UBSan's name for it, spelled as `kind` is; or "" */
  size_t depth;
  struct frame frames[MAX_FRAMES];
};

struct report_reader {
  char *rest; /* of the text, which is cut up in place; the frames point into it */
  bool in_leaks, saw_direct_leak;
};

/* Finds a report's one error, or else its direct leaks in turn. Indirect leaks count only where
 * there are no direct ones, as in a cycle. Any text is safe to read. */
bool report_next(struct report_reader *reader, struct finding *finding);

/* Reads one line of a stack, which is cut up in place. */
bool report_parse_frame(char *line, struct frame *frame);

bool report_has_finding(const char *text);

/* Whether the report says that its run had gone past an ignored error. */
bool report_came_after_ignored(const char *text);

#endif
