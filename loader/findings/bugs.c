#include "findings/bugs.h"

#include "util/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void bugs_append(struct bugs *bugs, struct bug *bug) {
  bugs->items = checked(reallocarray(bugs->items, bugs->count + 1, sizeof(void *)));
  bugs->items[bugs->count++] = bug;
}

static int rank_of(const struct bug *bug) { return bug->novelty == BUG_FIXED ? 2 : bug->ignored; }

static int by_rank(const void *first, const void *second) {
  const struct bug *a = *(struct bug *const *)first, *b = *(struct bug *const *)second;
  return rank_of(a) - rank_of(b) ?: (a->count < b->count) - (a->count > b->count) ?: strcmp(a->id, b->id);
}

void bugs_put_in_order(struct bugs *bugs) {
  if (bugs->count) qsort(bugs->items, bugs->count, sizeof(void *), by_rank);
}

struct bug_counts bugs_count(const struct bugs *bugs) {
  struct bug_counts counts = {0};
  for (size_t i = 0; i < bugs->count; i++) {
    const struct bug *bug = bugs->items[i];
    counts.fixed += bug->novelty == BUG_FIXED;
    counts.ignored += bug->ignored;
    if (rank_of(bug)) continue;
    counts.active++;
    counts.new += bug->novelty == BUG_NEW;
    counts.unreproduced += bug->unreproduced;
  }
  return counts;
}

bool is_bug_id(const char *text) {
  return strlen(text) == BUG_ID_DIGITS && strspn(text, "0123456789abcdef") == BUG_ID_DIGITS;
}

bool bug_has_id(const struct bug *bug, const char *id) {
  for (size_t i = 0; i < bug->former_id_count; i++)
    if (strcmp(bug->former_ids[i], id) == 0) return true;
  return strcmp(bug->id, id) == 0;
}

void bug_add_former_id(struct bug *bug, uint64_t id) {
  char text[sizeof bug->id];
  snprintf(text, sizeof text, "%016" PRIx64, id);
  if (bug->former_id_count < MOST_FORMER_IDS && !bug_has_id(bug, text))
    memcpy(bug->former_ids[bug->former_id_count++], text, sizeof text);
}

const char *frame_location(const struct frame *frame) {
  if (frame->file) return frame->line ? format("%s:%u", frame->file, frame->line) : frame->file;
  return format("%s+0x%" PRIx64, frame->module, frame->offset);
}

const char *bug_title(const struct bug *bug) {
  const char *title = bug->kind;
  if (bug->access_size)
    title = format("%s (%s of size %zu)", title, bug->access, bug->access_size);
  else if (bug->access)
    title = format("%s (%s)", title, bug->access);
  return bug->depth && bug->frames->function ? format("%s in %s", title, bug->frames->function)
                                             : title;
}
