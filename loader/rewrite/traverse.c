/* The recursive traversal. Only what control surely reaches goes into the copy. All other bytes
 * stay as they are, be they code or data. Whatever they might jump to is *pinned*: it must keep
 * working at its original address. */
#include "rewrite/code.h"

/* Whether the bytes after a call may be data, as they can be if the call never returns. */
static bool may_be_data(const struct code *code, const struct function *function, uint64_t offset) {
  return code_has(code, offset, MARK_ADDRESS_TAKEN | MARK_DATA) ||
         (function->irregular && code_has(code, offset, MARK_PINNED));
}

/* False if another instruction has some of its bytes, as after a jump past a prefix. */
static bool claim(struct code *code, uint64_t offset, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (code_has(code, offset + i, MARK_START | MARK_INSIDE)) return false;
  for (size_t i = 0; i < length; i++) code_mark(code, offset + i, i ? MARK_INSIDE : MARK_START);
  return true;
}

static void note_call(struct code *code, uint64_t offset) {
  /* A call into the middle of a function is made for its return address, which is then read or
   * changed. Such a function cannot be moved. */
  struct function *callee = code_function(code, offset);
  if (callee && callee->start != offset) callee->excluded = true;
}

static void follow(struct code *code, uint64_t offset, struct buffer *pending) {
  struct function *function = code_function(code, offset);
  while (function && offset < function->end && !code_has(code, offset, MARK_START)) {
    struct decoded is;
    if (!code_decode(code, offset, &is) || offset + is.length > function->end ||
        !claim(code, offset, is.length)) {
      code_mark(code, offset, MARK_PINNED);
      function->excluded = true;
      return;
    }
    BUFFER_PUSH(&code->instructions, struct instruction, .offset = offset, .is = is,
                .function = function - BUFFER_AT(&code->functions, struct function, 0));
    sweep_references(code, function, offset, &is);
    function->jumps_indirectly |= is.flow == FLOW_INDIRECT;
    if (flow_has_target(is.flow)) BUFFER_PUSH(pending, uint64_t, offset_referenced(offset, &is));
    if (is.flow == FLOW_CALL) note_call(code, offset_referenced(offset, &is));
    offset += is.length;
    if (is.flow == FLOW_TRAP) code_mark(code, offset, MARK_PINNED); /* a handler may skip it */
    if (!flow_falls_through(is.flow) ||
        (flow_stays(is.flow) && may_be_data(code, function, offset)))
      return;
  }
}

static void follow_all(struct code *code) {
  struct buffer pending = {0};
  for (uint64_t offset = 0; offset < code->size; offset++) {
    if (code_has(code, offset, MARK_KNOWN_TARGET)) follow(code, offset, &pending);
    while (pending.size) {
      pending.size -= sizeof(uint64_t);
      follow(code, *BUFFER_AT(&pending, uint64_t, BUFFER_COUNT(&pending, uint64_t)), &pending);
    }
  }
  buffer_free(&pending);
  buffer_sort(&code->instructions, sizeof(struct instruction));
}

static void pin_successors(struct code *code, uint64_t offset, const struct decoded *is) {
  if (flow_has_target(is->flow)) code_mark(code, offset_referenced(offset, is), MARK_PINNED);
  if (flow_falls_through(is->flow)) code_mark(code, offset + is->length, MARK_PINNED);
}

static void drop_excluded_functions(struct code *code) {
  for (uint64_t offset = 0; offset < code->size; offset++)
    if (code_has(code, offset, MARK_DATA) && code_has(code, offset, MARK_START | MARK_INSIDE))
      code_function(code, offset)->excluded = true;
  size_t kept = 0;
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    if (!BUFFER_AT(&code->functions, struct function, it->function)->excluded) {
      *BUFFER_AT(&code->instructions, struct instruction, kept++) = *it;
      continue;
    }
    pin_successors(code, it->offset, &it->is);
    for (uint64_t offset = it->offset; offset < offset_after(it); offset++)
      code->marks[offset] &= ~(MARK_START | MARK_INSIDE);
  }
  code->instructions.size = kept * sizeof(struct instruction);
}

/* Pins what the bytes outside the copy would lead to if they were code. Padding that nothing leads
 * to is passed over. */
static void pin_from_the_rest(struct code *code) {
  for (uint64_t offset = 0; offset < code->size;) {
    struct decoded is;
    if (code_has(code, offset, MARK_START | MARK_INSIDE) || !code_decode(code, offset, &is)) {
      offset++;
      continue;
    }
    if (is.form != FORM_PADDING || code_has(code, offset, MARK_PINNED))
      pin_successors(code, offset, &is);
    sweep_references(code, NULL, offset, &is);
    code->branches_unproven += is.flow == FLOW_BRANCH;
    offset += is.length;
  }
}

/* Whether the function computes its jumps' targets, as from differences of labels. They may then go
 * anywhere within it. */
static bool computes_targets(const struct function *function) {
  return function->has_address_taken_label ||
         (function->jumps_indirectly && function->takes_own_address) ||
         (function->jumps_to_sum && !function->has_table);
}

static void add_predecessors(struct instruction *to, unsigned count) {
  if (to) to->predecessors = to->predecessors + count > 1 ? 2 : 1;
}

void traverse_code(struct code *code) {
  follow_all(code);
  drop_excluded_functions(code);
  pin_from_the_rest(code);
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    bool pinned = code_has(code, it->offset, MARK_PINNED);
    it->entry =
        pinned || computes_targets(BUFFER_AT(&code->functions, struct function, it->function));
    if (pinned) add_predecessors(it, 2);
    if (flow_falls_through(it->is.flow)) add_predecessors(code_next(code, it), 1);
    add_predecessors(code_target(code, it), 1);
  }
}
