#include "engines/libfuzzer/output.h"

#include "findings/signature.h"
#include "harness.h"
#include "util/hash.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Frames are not symbolized, so inlined functions do not count among these. */
enum { PLACE_FRAMES = 3 };

static void take_number(const char *line, const char *label, double *number) {
  const char *found = strstr(line, label);
  if (found) *number = (double)strtoull(found + strlen(label), NULL, 10);
}

/* Such as "#4096\tNEW    cov: 12 ft: 14 corp: 3/9b lim: 43 exec/s: 2048 rss: 30Mb". */
static void read_figures(const char *line, struct libfuzzer_output *output) {
  take_number(line, "stat::number_of_executed_units:", &output->runs);
  const char *event = *line == '#' && isdigit((unsigned char)line[1]) ? strchr(line, '\t') : NULL;
  if (!event) return;
  take_number(line, "#", &output->runs);
  take_number(line, " cov:", &output->edges);
  take_number(line, " corp:", &output->corpus);
  take_number(line, " exec/s:", &output->speed);
  output->has_started |= !after(event, "\tpulse");
  output->is_done |= after(event, "\tDONE") != NULL;
}

/* Such as "artifact_prefix='out/'; Test unit written to out/crash-" and a SHA-1. */
static void read_artifact(const char *line, struct libfuzzer_output *output) {
  const char *path = strstr(line, "'; Test unit written to ");
  const char *name = path ? strrchr(path, '/') : NULL;
  if (name && !after(++name, "slow-unit-") &&
      !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
    snprintf(output->artifact, sizeof output->artifact, "%s", name);
}

/* UBSan names the place in that line, and not the kind. */
static bool starts_report(const char *line, uint64_t *place) {
  const char *undefined = strstr(line, ": runtime error: ");
  if (undefined) *place = hash_add(HASH_START, line, undefined - line);
  return undefined || (after(line, "==") && strstr(line, "ERROR: "));
}

/* Such as "SUMMARY: libFuzzer: deadly signal", or a sanitizer's, which goes on with a place. A
 * summary of leaks has their size there. */
static uint64_t hash_kind(uint64_t hash, const char *line) {
  const char *kind = after(line, "SUMMARY: ") ? strchr(line + strlen("SUMMARY: "), ' ') : NULL;
  return kind && isalpha((unsigned char)kind[1]) ? hash_add(hash, kind, 1 + strcspn(kind + 1, " "))
                                                 : hash;
}

static bool counts(const struct frame *frame) {
  return frame->module && frame_is_own(frame) &&
         strcmp(basename(frame->module), RETTOKEN_LIBFUZZER_FILE) != 0;
}

struct libfuzzer_output libfuzzer_output_read(const char *text) {
  struct libfuzzer_output output = {.place = HASH_START};
  char *copy = checked(strdup(text)), *rest = copy;
  unsigned frames = 0;
  for (char *line; (line = strsep(&rest, "\n"));) {
    read_figures(line, &output);
    read_artifact(line, &output);
    if (!output.report && starts_report(line, &output.place)) output.report = text + (line - copy);
    if (!output.report) continue;
    output.place = hash_kind(output.place, line);
    struct frame frame;
    if (frames == PLACE_FRAMES || !report_parse_frame(line, &frame) || !counts(&frame)) continue;
    output.place = hash_number(hash_text(output.place, frame.module), frame.offset);
    frames++;
  }
  free(copy);
  return output;
}
