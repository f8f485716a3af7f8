/* The status line. afl-fuzz rewrites `fuzzer_stats` once a minute and at its end, and adds to
 * `plot_data` every few seconds. */
#include "engines/afl/campaign.h"

#include "engines/afl/folders.h"
#include "findings/suspects.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STATS = 16 << 10, PLOT_TAIL = 512 };

enum figure { RUNS, SPEED, CORPUS, EDGES, FIGURES };

static const struct source {
  const char *key; /* in fuzzer_stats */
  int column;      /* in plot_data */
} sources[FIGURES] = {[RUNS] = {"execs_done", 11},
                      [SPEED] = {"execs_per_sec", 10},
                      [CORPUS] = {"corpus_count", 3},
                      [EDGES] = {"edges_found", 12}};

static char *read_record(const struct instance *instance, const char *name, size_t limit) {
  char *path = format("%s/%s", instance->folder, name), *text = file_tail(path, limit);
  free(path);
  return text ?: format("%s", "");
}

static double number_in_column(const char *row, int column) {
  for (; row && column > 0; column--)
    if ((row = strchr(row, ','))) row++;
  return row ? strtod(row, NULL) : 0;
}

static void read_figures(const struct instance *instance, double figures[FIGURES]) {
  char *stats = read_record(instance, "fuzzer_stats", LONGEST_STATS);
  char *plot = read_record(instance, "plot_data", PLOT_TAIL), *row = text_last_line(plot);
  for (int i = 0; i < FIGURES; i++) {
    char *field = text_field(stats, sources[i].key);
    double stated = field ? strtod(field, NULL) : 0;
    double plotted = number_in_column(row, sources[i].column);
    figures[i] = instance->child && plotted > 0 ? plotted : stated;
    free(field);
  }
  free(row);
  free(plot);
  free(stats);
}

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

char *campaign_status(const struct campaign *campaign) {
  double total[FIGURES] = {0};
  size_t crashes = 0, hangs = 0;
  for (unsigned i = 0; i < campaign->count; i++) {
    const struct instance *instance = &campaign->instances[i];
    double figures[FIGURES];
    read_figures(instance, figures);
    total[RUNS] += figures[RUNS];
    total[SPEED] += figures[SPEED];
    /* The instances share these, so a sum would count them over and over. */
    if (figures[CORPUS] > total[CORPUS]) total[CORPUS] = figures[CORPUS];
    if (figures[EDGES] > total[EDGES]) total[EDGES] = figures[EDGES];
    crashes += instance_count(instance->folder, "crashes");
    hangs += instance_count(instance->folder, "hangs");
  }
  unsigned seconds = (clock_now() - campaign->start) / 1000;
  char runs[16], speed[16], suspects[32];
  return format("%u:%02u:%02u  crashes %zu  hangs %zu%s  runs %s (%s/s)  edges %.0f  corpus %.0f",
                seconds / 3600, seconds / 60 % 60, seconds % 60, crashes, hangs,
                suspects_figure(campaign->suspects, suspects), rounded(total[RUNS], runs),
                rounded(total[SPEED], speed), total[EDGES], total[CORPUS]);
}
