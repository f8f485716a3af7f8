/* Only what control surely reaches goes into the copy. All other bytes stay as they are, be they
 * code or data, and whatever they might jump to is pinned. */
#include "rewrite/code.h"

/* A call may never return, and data may follow it. */
static bool may_be_data(const struct code *code, const struct function *function, uint64_t place) {
  return code_has(code, place, MARK_NAMED | MARK_READ) ||
         (function->irregular && code_has(code, place, MARK_PINNED));
}

/* False if another instruction has some of its bytes, as after a jump past a prefix. */
static bool claim(struct code *code, uint64_t place, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (code_has(code, place + i, MARK_START | MARK_INSIDE)) return false;
  for (size_t i = 0; i < length; i++) code_mark(code, place + i, i ? MARK_INSIDE : MARK_START);
  return true;
}

static void note_call(struct code *code, uint64_t place) {
  /* Such a call is made for its return address, which is then read or changed. */
  struct function *callee = code_function(code, place);
  if (callee && callee->start != place) callee->left_alone = true;
}

static void follow(struct code *code, uint64_t place, struct buffer *pending) {
  struct function *function = code_function(code, place);
  while (function && place < function->end && !code_has(code, place, MARK_START)) {
    struct decoded is;
    if (!code_decode(code, place, &is) || place + is.length > function->end ||
        !claim(code, place, is.length)) {
      code_mark(code, place, MARK_PINNED);
      function->left_alone = true;
      return;
    }
    BUFFER_PUSH(&code->instructions, struct instruction, .place = place, .is = is,
                .function = function - BUFFER_AT(&code->functions, struct function, 0));
    survey_references(code, function, place, &is);
    function->jumps_indirectly |= is.flow == FLOW_INDIRECT;
    if (flow_has_target(is.flow)) BUFFER_PUSH(pending, uint64_t, place_meant(place, &is));
    if (is.flow == FLOW_CALL) note_call(code, place_meant(place, &is));
    place += is.length;
    if (is.flow == FLOW_TRAP) code_mark(code, place, MARK_PINNED); /* a handler may skip it */
    if (!flow_goes_on(is.flow) || (flow_stays(is.flow) && may_be_data(code, function, place)))
      return;
  }
}

static void follow_all(struct code *code) {
  struct buffer pending = {0};
  for (uint64_t place = 0; place < code->size; place++) {
    if (code_has(code, place, MARK_ARRIVAL)) follow(code, place, &pending);
    while (pending.size) {
      pending.size -= sizeof(uint64_t);
      follow(code, *BUFFER_AT(&pending, uint64_t, BUFFER_COUNT(&pending, uint64_t)), &pending);
    }
  }
  buffer_free(&pending);
  buffer_sort(&code->instructions, sizeof(struct instruction));
}

static void pin_successors(struct code *code, uint64_t place, const struct decoded *is) {
  if (flow_has_target(is->flow)) code_mark(code, place_meant(place, is), MARK_PINNED);
  if (flow_goes_on(is->flow)) code_mark(code, place + is->length, MARK_PINNED);
}

static void drop_functions_left_alone(struct code *code) {
  for (uint64_t place = 0; place < code->size; place++)
    if (code_has(code, place, MARK_READ) && code_has(code, place, MARK_START | MARK_INSIDE))
      code_function(code, place)->left_alone = true;
  size_t kept = 0;
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    if (!BUFFER_AT(&code->functions, struct function, it->function)->left_alone) {
      *BUFFER_AT(&code->instructions, struct instruction, kept++) = *it;
      continue;
    }
    pin_successors(code, it->place, &it->is);
    for (uint64_t place = it->place; place < place_after(it); place++)
      code->marks[place] &= ~(MARK_START | MARK_INSIDE);
  }
  code->instructions.size = kept * sizeof(struct instruction);
}

/* Padding that nothing leads to pins nothing. */
static void pin_from_the_rest(struct code *code) {
  for (uint64_t place = 0; place < code->size;) {
    struct decoded is;
    if (code_has(code, place, MARK_START | MARK_INSIDE) || !code_decode(code, place, &is)) {
      place++;
      continue;
    }
    if (is.form != FORM_PADDING || code_has(code, place, MARK_PINNED))
      pin_successors(code, place, &is);
    survey_references(code, NULL, place, &is);
    code->branches_unproven += is.flow == FLOW_BRANCH;
    place += is.length;
  }
}

/* Its jumps may go anywhere within it, as with differences of labels. */
static bool computes_targets(const struct function *function) {
  return function->named_within || (function->jumps_indirectly && function->names_itself) ||
         (function->sums_targets && !function->has_table);
}

static void add_way(struct instruction *to, unsigned ways) {
  if (to) to->ways_in = to->ways_in + ways > 1 ? 2 : 1;
}

void discover_code(struct code *code) {
  follow_all(code);
  drop_functions_left_alone(code);
  pin_from_the_rest(code);
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    bool pinned = code_has(code, it->place, MARK_PINNED);
    it->entry =
        pinned || computes_targets(BUFFER_AT(&code->functions, struct function, it->function));
    if (pinned) add_way(it, 2);
    if (flow_goes_on(it->is.flow)) add_way(code_next(code, it), 1);
    add_way(code_target(code, it), 1);
  }
}
