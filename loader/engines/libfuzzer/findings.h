/* libFuzzer saves an *artifact*, a file with the input, each time that it meets a bug. A shallow
 * one would fill the disk with them. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_FINDINGS_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_FINDINGS_H

#include "engines/libfuzzer/output.h"
#include "engines/libfuzzer/tally.h"

/* Starts zeroed, but for the first two. */
struct libfuzzer_findings {
  const char *campaign, *program;
  struct tally places; /* how often each was met */
  struct tally kept;   /* the artifacts that stay, by path */
};

/* Makes the artifacts of earlier sessions stay. */
void libfuzzer_findings_keep_all(struct libfuzzer_findings *findings, const char *folder);

/* Keeps the artifact if it is the first from its place, the second, the fourth and so on, and
 * otherwise removes it. */
void libfuzzer_findings_take(struct libfuzzer_findings *findings, const char *artifact,
                             const struct libfuzzer_output *output);

#endif
