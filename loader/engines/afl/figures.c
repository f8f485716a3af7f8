/* afl-fuzz rewrites `fuzzer_stats` once a minute and at its end, and adds to `plot_data` every few
 * seconds. */
#include "engines/afl/instance.h"

#include "engines/afl/folders.h"
#include "util/files.h"
#include "util/util.h"

#include <math.h>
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

struct figures afl_figures(const struct instance *instance) {
  double figures[FIGURES];
  char *stats = read_record(instance, "fuzzer_stats", LONGEST_STATS);
  char *plot = read_record(instance, "plot_data", PLOT_TAIL), *row = text_last_line(plot);
  for (int i = 0; i < FIGURES; i++) {
    char *field = text_field(stats, sources[i].key);
    double stated = field ? strtod(field, NULL) : 0;
    double plotted = number_in_column(row, sources[i].column);
    figures[i] = instance->child && plotted > 0 ? plotted : stated;
    if (!isfinite(figures[i])) figures[i] = 0; /* as its first speed may be */
    free(field);
  }
  free(row);
  free(plot);
  free(stats);
  return (struct figures){.runs = figures[RUNS],
                          .speed = figures[SPEED],
                          .corpus = figures[CORPUS],
                          .edges = figures[EDGES],
                          .crashes = instance_count(instance->folder, "crashes"),
                          .hangs = instance_count(instance->folder, "hangs")};
}
