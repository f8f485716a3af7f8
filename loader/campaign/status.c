/* The status line. */
#include "campaign/campaign.h"

#include "findings/suspects.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>

enum { LONGEST_STATS = 16 << 10 };

/* Writes 1234567 as 1.2M. */
static const char *rounded(double number, char text[static 16]) {
  const char *unit = " kMGT";
  for (; number >= 1000 && unit[1]; unit++) number /= 1000;
  snprintf(text, 16, *unit == ' ' ? "%.0f" : "%.1f%c", number, *unit);
  return text;
}

static void count_suspect(const char *path, void *count) {
  *(size_t *)count += suspect_name_parse(path, &(struct suspect_name){0});
}

/* Nothing for a campaign in another mode. */
static const char *suspects_figure(const char *folder, char text[static 32]) {
  if (!is_folder(folder)) return "";
  size_t count = 0;
  folder_each(folder, "*", count_suspect, &count);
  snprintf(text, 32, "  suspects %zu", count);
  return text;
}

static double count_ignored(const struct instance *instance) {
  char *stats = instance->stats ? file_head(instance->stats, LONGEST_STATS) : NULL;
  char *field = text_field(stats, "ignored_errors");
  double count = field ? strtod(field, NULL) : 0;
  free(field);
  free(stats);
  return count;
}

/* Nothing for a campaign that ignores no error, or cannot count them. */
static const char *ignored_figure(const struct campaign *campaign, char text[static 32]) {
  if (!campaign->ignores || !campaign->instances->stats) return "";
  double count = 0;
  for (unsigned i = 0; i < campaign->count; i++) count += count_ignored(&campaign->instances[i]);
  snprintf(text, 32, "  ignored %s", rounded(count, (char[16]){0}));
  return text;
}

char *campaign_status(const struct campaign *campaign) {
  struct figures total = {0};
  for (unsigned i = 0; i < campaign->count; i++) {
    const struct instance *instance = &campaign->instances[i];
    struct figures figures = instance->fuzzer->figures(instance);
    total.runs += figures.runs;
    total.speed += figures.speed;
    total.crashes += figures.crashes;
    total.hangs += figures.hangs;
    /* The instances share these, so a sum would count them over and over. */
    if (figures.corpus > total.corpus) total.corpus = figures.corpus;
    if (figures.edges > total.edges) total.edges = figures.edges;
  }
  unsigned seconds = (clock_now() - campaign->start) / 1000;
  char runs[16], speed[16], suspects[32], ignored[32];
  return format("%u:%02u:%02u  crashes %zu  hangs %zu%s%s  runs %s (%s/s)  edges %.0f  corpus %.0f",
                seconds / 3600, seconds / 60 % 60, seconds % 60, total.crashes, total.hangs,
                suspects_figure(campaign->suspects, suspects), ignored_figure(campaign, ignored),
                rounded(total.runs, runs), rounded(total.speed, speed), total.edges, total.corpus);
}
