#include "commands/triage/grouping.h"

#include "findings/drivers.h"
#include "findings/kinds.h"
#include "findings/symbolize.h"
#include "util/escape.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOLIZED_TRIES = 3, ERRORS_SHOWN = 2048 };

struct stack {
  struct stack_hash hash;
  size_t count;
  char *input; /* the smallest */
  size_t size;
  char *raw_report;     /* a file: that input's report */
  struct bypass bypass; /* of its replay */
  bool timeout;
  size_t position;     /* among the findings there */
  struct bug *bug;     /* NULL until it is known */
  size_t prefix_depth; /* 0 unless it was identified itself */
};

static int order(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int by_hash(const void *a, const void *b) {
  return order(((const struct stack *)a)->hash.prefix[HASHED_FRAMES],
               ((const struct stack *)b)->hash.prefix[HASHED_FRAMES]);
}

/* The name settles a tie, so that the result does not depend on which replay ends first. */
static int order_inputs(size_t a_size, const char *a, size_t b_size, const char *b) {
  if (!a || !b) return !a - !b;
  return order(a_size, b_size) ?: strcmp(a, b);
}

static int by_input(const void *first, const void *second) {
  const struct stack *a = *(struct stack *const *)first, *b = *(struct stack *const *)second;
  return order_inputs(a->size, a->input, b->size, b->input) ?: by_hash(a, b);
}

static struct stack *stack_for(struct bugs *bugs, const struct finding *finding) {
  struct stack wanted = {.hash = stack_hash_of(finding)};
  struct stack **known = tfind(&wanted, &bugs->stacks_by_hash, by_hash);
  if (known) return *known;
  struct stack *stack = checked(malloc(sizeof *stack));
  *stack = wanted;
  stack->timeout = is_one_of(finding->kind, TIMEOUT_KIND);
  stack->raw_report = scratch_path(format("stack-%zu", bugs->stack_count));
  checked(tsearch(stack, &bugs->stacks_by_hash, by_hash));
  bugs->stacks = checked(reallocarray(bugs->stacks, bugs->stack_count + 1, sizeof(void *)));
  return bugs->stacks[bugs->stack_count++] = stack;
}

void bugs_add(struct bugs *bugs, const struct replay *replay) {
  char *text = checked(strdup(replay->report));
  struct report_reader reader = {.rest = text};
  struct finding finding;
  for (size_t position = 0; report_next(&reader, &finding); position++) {
    if (replay->bypass.large_requests && bypass_repeats_large_request(&finding)) continue;
    struct stack *stack = stack_for(bugs, &finding);
    if (stack->bug) continue;
    if (stack->count++ && order_inputs(replay->size, replay->input, stack->size, stack->input) >= 0)
      continue;
    free(stack->input);
    stack->input = replay->input ? checked(strdup(replay->input)) : NULL;
    stack->size = replay->size;
    stack->position = position;
    stack->bypass = replay->bypass;
    file_write(stack->raw_report, replay->report);
  }
  free(text);
}

struct bug *bugs_find(const struct bugs *bugs, const char *report, size_t position) {
  char *text = checked(strdup(report));
  struct report_reader reader = {.rest = text};
  struct finding finding;
  bool found = true;
  for (size_t i = 0; found && i <= position; i++) found = report_next(&reader, &finding);
  struct stack wanted = {.hash = stack_hash_of(&finding)};
  struct stack **known = found ? tfind(&wanted, &bugs->stacks_by_hash, by_hash) : NULL;
  free(text);
  return known ? (*known)->bug : NULL;
}

static const char *copy_of(const char *text) { return text ? checked(strdup(text)) : NULL; }

/* Returns how many there are. */
static size_t copy_own_frames(struct frame *copies, const struct finding *finding, size_t top) {
  size_t depth = 0;
  for (size_t i = top; i < finding->depth && depth < BUG_FRAMES; i++) {
    struct frame frame = finding->frames[i];
    if (!frame_is_own(&frame)) continue;
    frame.function = copy_of(frame.function);
    frame.file = copy_of(frame.file);
    frame.module = copy_of(frame.module);
    copies[depth++] = frame;
  }
  return depth;
}

static void describe(struct bug *bug, const struct finding *finding, size_t top) {
  bug->kind = copy_of(kind_to_list(finding));
  bug->access = finding->access;
  bug->access_size = finding->access_size;
  bug->depth = copy_own_frames(bug->frames, finding, top);
  bug->location = bug->depth ? frame_location(bug->frames) : "unknown";
}

/* As it would be seen in a terminal: a failed assertion's message, say, and then the report. */
static void write_report(const char *path, const char *errors, const char *report) {
  size_t length = strlen(errors);
  FILE *file = file_create_stream(path);
  print_escaped(file, errors + (length > ERRORS_SHOWN ? length - ERRORS_SHOWN : 0), "\n\t");
  if (length && errors[length - 1] != '\n') fputc('\n', file);
  print_escaped(file, report, "\n\t");
  file_close_stream(file, path);
}

static struct bug *bug_for(struct bugs *bugs, uint64_t id) {
  struct bug wanted = {0};
  snprintf(wanted.id, sizeof wanted.id, "%016" PRIx64, id);
  for (size_t i = 0; i < bugs->count; i++)
    if (strcmp(bugs->items[i]->id, wanted.id) == 0) return bugs->items[i];
  struct bug *bug = checked(malloc(sizeof *bug));
  *bug = wanted;
  bug->report = scratch_path(format("report-%s", bug->id));
  bugs_append(bugs, bug);
  return bug;
}

void bugs_add_uninit_error(struct bugs *bugs, const struct uninit_error *error, const char *input,
                           size_t size) {
  struct finding blamed = uninit_error_blame(error);
  drivers_mark(&blamed);
  struct signature signature = signature_of_symbolized(&blamed, bugs->frames);
  struct bug *bug = bug_for(bugs, signature.id);
  drivers_add_former_ids(bug, &blamed, bugs->frames);
  bug->count++;
  if (bug->input && order_inputs(size, input, bug->input_size, bug->input) >= 0) return;
  describe(bug, &blamed, signature.top);
  bug->origin = *error->origin.kind ? copy_of(error->origin.kind) : NULL;
  struct finding origin = error->origin;
  drivers_mark(&origin);
  bug->origin_depth = copy_own_frames(bug->origin_frames, &origin, 0);
  bug->input = input;
  bug->input_size = size;
  FILE *file = file_create_stream(bug->report);
  uninit_error_print(file, error, "");
  file_close_stream(file, bug->report);
}

/* Looks for the stack's finding in `report`. */
static void identify(struct bugs *bugs, struct stack *stack, const char *report,
                     const char *errors) {
  char *raw_report = checked(file_head(stack->raw_report, LONGEST_REPORT));
  char *raw_text = checked(strdup(raw_report)), *text = checked(strdup(report));
  struct report_reader raw_reader = {.rest = raw_text}, reader = {.rest = text};
  struct finding raw, symbolized;
  for (size_t i = 0; i <= stack->position; i++) report_next(&raw_reader, &raw);
  for (struct signature signature; !stack->bug && report_next(&reader, &symbolized);) {
    drivers_mark(&symbolized);
    if (!signature_identify(&symbolized, &raw, bugs->frames, &signature)) continue;
    struct bug *bug = stack->bug = bug_for(bugs, signature.id);
    drivers_add_former_ids(bug, &symbolized, bugs->frames);
    stack->prefix_depth = signature.prefix_depth;
    if (bug->closed) break;
    bug->count += stack->count;
    if (bug->kind && order_inputs(stack->size, stack->input, bug->input_size, bug->input) >= 0)
      break;
    describe(bug, &symbolized, signature.top);
    bug->input = stack->input;
    bug->input_size = stack->size;
    bug->bypass = stack->bypass;
    bug->after_ignored = report_came_after_ignored(raw_report);
    bug->prefix = stack->hash.prefix[bug->prefix_depth = signature.prefix_depth];
    write_report(bug->report, errors, report);
  }
  free(text);
  free(raw_text);
  free(raw_report);
}

/* Identifies a stack that no replay with symbols has shown, by symbolizing its saved report here.
 * Failing that, the raw report serves, which always matches. */
static void identify_alone(struct bugs *bugs, struct stack *stack) {
  char *report = checked(file_head(stack->raw_report, LONGEST_REPORT));
  char *symbolized = symbolize_report(report);
  identify(bugs, stack, symbolized, "");
  if (!stack->bug) identify(bugs, stack, report, "");
  free(symbolized);
  free(report);
}

void bugs_add_unreproduced(struct bugs *bugs, const char *report, const char *input, size_t size) {
  size_t known = bugs->stack_count;
  bugs_add(bugs, &(struct replay){.input = input, .size = size, .report = report});
  for (size_t i = known; i < bugs->stack_count; i++) {
    struct stack *stack = bugs->stacks[i];
    identify_alone(bugs, stack);
    if (stack->bug && !stack->bug->closed) stack->bug->unreproduced = true;
  }
}

size_t bugs_seen(const struct bugs *bugs) {
  size_t seen = 0;
  for (size_t i = 0; i < bugs->count; i++)
    if (!bugs->items[i]->unreproduced) seen += bugs->items[i]->count;
  return seen;
}

void bugs_close(struct bugs *bugs) {
  for (size_t i = 0; i < bugs->count; i++) bugs->items[i]->closed = true;
}

static void take_symbolized(const struct replay *replay, void *context) {
  struct bugs *bugs = context;
  if (replay->outcome == OUTCOME_FINDING)
    identify(bugs, bugs->stacks[replay->tag], replay->report, replay->errors);
}

/* Whether the stack's bug is known, if only from another stack with the same top frames. */
static bool is_settled(const struct bugs *bugs, struct stack *stack) {
  for (size_t i = 0; i < bugs->stack_count && !stack->bug; i++) {
    const struct stack *known = bugs->stacks[i];
    size_t prefix_depth = known->prefix_depth;
    if (!known->bug || !prefix_depth ||
        known->hash.prefix[prefix_depth] != stack->hash.prefix[prefix_depth])
      continue;
    stack->bug = known->bug;
    if (!stack->bug->closed) stack->bug->count += stack->count;
  }
  return stack->bug;
}

/* A second replay would take the full time again, and stop at another point of the loop. */
static void identify_timeouts(struct bugs *bugs) {
  for (size_t i = 0; i < bugs->stack_count; i++)
    if (bugs->stacks[i]->timeout && !bugs->stacks[i]->bug) identify_alone(bugs, bugs->stacks[i]);
}

static void identify_stacks(struct bugs *bugs, const struct invocation *invocation, unsigned jobs) {
  qsort(bugs->stacks, bugs->stack_count, sizeof(void *), by_input);
  identify_timeouts(bugs);
  struct pool *pool = pool_open(invocation, jobs, REPLAY_SYMBOLIZED, take_symbolized, bugs);
  for (int try = 0; try < SYMBOLIZED_TRIES; try++) {
    for (size_t i = 0; i < bugs->stack_count; i++) {
      if (is_settled(bugs, bugs->stacks[i])) continue;
      progress_bar("symbolizing", i, bugs->stack_count);
      pool_bypass(pool, bugs->stacks[i]->bypass);
      pool_submit(pool, bugs->stacks[i]->input, i);
    }
    pool_drain(pool);
  }
  progress_clear();
  for (size_t i = 0; i < bugs->stack_count; i++) {
    if (is_settled(bugs, bugs->stacks[i])) continue;
    note("%s failed that way only once, so its report does not say where memory was allocated",
         bugs->stacks[i]->input);
    identify_alone(bugs, bugs->stacks[i]);
  }
}

void bugs_identify(struct bugs *bugs, const struct invocation *invocation, unsigned jobs) {
  if (bugs->stack_count) identify_stacks(bugs, invocation, jobs);
}
