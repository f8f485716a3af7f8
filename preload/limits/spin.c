#include "limits/spin.h"

#include "arch/x86_64/context.h"
#include "arch/x86_64/return_marks.h"
#include "base/process.h"
#include "base/real.h"
#include "base/unwind.h"
#include "base/watchdog.h"
#include "campaign/kept.h"
#include "limits/tasks.h"
#include "report/symbols.h"
#include "report/writer.h"
#include "tracing/code_copy.h"

#include <string.h>

enum {
  LOOKS = 128,
  LOOKS_AT_ONE_FRAME = 16, /* at least, after the watch has moved to an outer one */
  LOOKS_TO_LEAVE_RUNTIME = 32,
  STEPS_PER_LOOK = 128,
  STEPS_TO_CATCH = 200000,
  MOST_PLACES = 4096,
  MOST_INLINED = 64,
};
_Static_assert(STACK_DEEPEST <= PLAIN_MARKS, "each frame has a mark");

static struct spin {
  long thread;
  void (*when_sure)(void);
  bool may_step, marked, ended;
  unsigned looks, last_look, steps_left, steps_to_catch;

  struct stack first;             /* as it was at the first look */
  uintptr_t slots[STACK_DEEPEST]; /* where each frame's own return address lies; 0 if not marked */
  size_t level;                   /* in `first`: the innermost frame that has stayed */

  uintptr_t places[MOST_PLACES]; /* at which that frame has been seen; a hash set */
  size_t place_count, stepping_marks;
} * spin;

EXPORT bool _ZSt18uncaught_exceptionv(void) __attribute__((weak));

/* An exception walks the stack twice, and aborts if a mark has appeared in between. */
static bool exception_is_underway(void) {
  return _ZSt18uncaught_exceptionv && _ZSt18uncaught_exceptionv();
}

/* A walk hides the handler's frames, and shows addresses in the program's original code. */
static bool walk(ucontext_t *context, bool (*visit)(const struct unwound_frame *, void *),
                 void *data) {
  uintptr_t ran = context_pc(context);
  context_set_pc(context, pc_in_original(ran));
  bool whole = unwind_interrupted(visit, data);
  context_set_pc(context, ran);
  return whole;
}

static uintptr_t place_of(const struct unwound_frame *frame) {
  return frame->pc - !frame->interrupted;
}

/* Where the return address that leads to this frame lies, or 0 if it was not left by a call. */
static uintptr_t slot_below(const struct unwound_frame *frame) {
  uintptr_t slot = frame->sp - RETURN_ADDRESS_BELOW_CFA;
  return !frame->interrupted && *word_at(slot) == frame->pc ? slot : 0;
}

static bool add_first_frame(const struct unwound_frame *frame, void *unused) {
  (void)unused;
  struct stack *stack = &spin->first;
  if (stack->depth) spin->slots[stack->depth - 1] = slot_below(frame);
  stack->pcs[stack->depth] = place_of(frame);
  spin->slots[stack->depth++] = 0;
  return stack->depth < STACK_DEEPEST;
}

/* Fails in code without unwind tables, such as the cold half of a check. */
static bool mark_frames(ucontext_t *context) {
  struct stack *stack = &spin->first;
  stack->depth = 0;
  if (!walk(context, add_first_frame, NULL) || !stack->depth ||
      (stack->depth < STACK_DEEPEST && !unwind_function_holding(stack->pcs[stack->depth - 1] + 1)))
    return false;
  if (exception_is_underway()) return false;
  bool marked = false;
  for (size_t i = stack->depth; i-- > 0;) {
    if (!spin->slots[i] || !kept_counts_frame(stack->pcs[i])) continue;
    return_mark_targets[i] = *word_at(spin->slots[i]);
    *word_at(spin->slots[i]) = return_mark(i);
    spin->level = i;
    marked = true;
  }
  return marked;
}

struct sighting {
  struct unwound_frame frame; /* the last one before the innermost plain mark */
  size_t callees, level;
  bool found, in_runtime, awaits_step;
};

static bool find_mark(const struct unwound_frame *frame, void *data) {
  struct sighting *sighting = data;
  size_t index = (frame->pc - return_mark(0)) / RETURN_MARK_BYTES;
  if (index < PLAIN_MARKS) {
    sighting->level = index;
    sighting->found = sighting->frame.pc;
    return false;
  }
  sighting->callees += sighting->frame.pc != 0;
  sighting->in_runtime |= symbols_in_runtime(frame->pc);
  sighting->awaits_step |= index < PLAIN_MARKS + STEPPING_MARKS;
  sighting->frame = *frame;
  return sighting->callees < 4UL * STACK_DEEPEST;
}

static void note_place(size_t level, uintptr_t pc) {
  if (level != spin->level) {
    memset(spin->places, 0, sizeof spin->places);
    spin->place_count = 0;
    spin->level = level;
    if (spin->looks < 2 * LOOKS)
      spin->last_look = greater(spin->last_look, spin->looks + LOOKS_AT_ONE_FRAME);
  }
  size_t at = pc % MOST_PLACES;
  while (spin->places[at] && spin->places[at] != pc) at = (at + 1) % MOST_PLACES;
  if (spin->places[at] || spin->place_count == MOST_PLACES - 1) return;
  spin->places[at] = pc;
  spin->place_count++;
}

/* A mark keeps its target for good, since setjmp may have saved it. */
static void step_after_return(const struct unwound_frame *frame) {
  uintptr_t slot = slot_below(frame);
  size_t index = PLAIN_MARKS, end = PLAIN_MARKS + spin->stepping_marks;
  while (index < end && return_mark_targets[index] != frame->pc) index++;
  if (!slot || index == PLAIN_MARKS + STEPPING_MARKS) return;
  spin->stepping_marks += index == end;
  return_mark_targets[index] = frame->pc;
  *word_at(slot) = return_mark(index);
}

/* The report waits for a moment outside the runtime, since the symbolizer needs the heap. */
static void observe(ucontext_t *context) {
  struct sighting sighting = {0};
  context_set_stepping(context, false);
  if (!spin->marked && exception_is_underway() && spin->steps_to_catch) {
    spin->steps_to_catch--;
    context_set_stepping(context, true);
    return;
  }
  if (!spin->marked) spin->marked = mark_frames(context);
  if (!range_has(return_marks_code(), context_pc(context))) walk(context, find_mark, &sighting);
  if (sighting.found) note_place(sighting.level, place_of(&sighting.frame));
  if (spin->looks >= spin->last_look + (sighting.in_runtime ? LOOKS_TO_LEAVE_RUNTIME : 0))
    spin->when_sure();
  if (!sighting.found || !spin->steps_left) return;
  spin->steps_left--;
  if (!sighting.callees)
    context_set_stepping(context, true);
  else if (!sighting.awaits_step && !exception_is_underway())
    step_after_return(&sighting.frame);
}

static void on_step(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  if (spin->ended || SYS(gettid, 0) != spin->thread || writer_is_busy())
    context_set_stepping(context, false);
  else
    observe(context);
}

/* An exception of a static libstdc++ cannot be seen, so a mark may make it abort. */
static void on_abort(int number, siginfo_t *info, void *context) {
  (void)number, (void)info, (void)context;
  spin->when_sure();
}

/* A debugger would take the steps for its own. */
static void begin(void (*when_sure)(void)) {
  struct spin *state = sys_map(sizeof *state, false);
  if (!state) sys_fatal("the run has passed timeout_ms, and there is no memory for a report");
  state->thread = SYS(gettid, 0);
  state->when_sure = when_sure;
  state->may_step = !process.under_memcheck && !tasks_are_traced();
  state->last_look = LOOKS;
  state->steps_to_catch = state->may_step ? STEPS_TO_CATCH : 0;
  __atomic_store_n(&spin, state, __ATOMIC_RELEASE);
  if (spin->may_step) watchdog_install(SIGTRAP, on_step);
  watchdog_install(SIGABRT, on_abort);
}

void spin_look(ucontext_t *context, void (*when_sure)(void)) {
  if (!spin) begin(when_sure);
  if (spin->ended) return;
  spin->looks++;
  /* Where traps are dear, the steps fill the time until the next look. So every other look lets the
   * program run freely, or a long call would seem never to return. */
  spin->steps_left = spin->may_step && spin->looks % 2 ? STEPS_PER_LOOK : 0;
  observe(context);
}

bool spin_has_looked(void) { return __atomic_load_n(&spin, __ATOMIC_ACQUIRE); }

/* The functions that a place lies in, outermost first. */
struct nesting {
  struct source_place calls[MOST_INLINED];
  size_t count;
};

static bool same_name(const char *a, const char *b) {
  return a == b || (a && b && strlen(a) == strlen(b) && memcmp(a, b, strlen(a)) == 0);
}

/* Two inlined calls of one function differ by the line of their caller. */
static size_t shared_depth(const struct nesting *a, const struct nesting *b) {
  size_t depth = 0;
  while (depth < a->count && depth < b->count &&
         same_name(a->calls[depth].function, b->calls[depth].function) &&
         (!depth || a->calls[depth - 1].line == b->calls[depth - 1].line))
    depth++;
  return depth;
}

struct choice {
  struct nesting common; /* what all the places share */
  uintptr_t place;       /* the first of those that lie in the fewest inlined functions */
  size_t depth;          /* of that place */
};

/* Leaves out the places that lie in the outermost function itself, at `skipped_line`. */
static void choose_among_places(struct choice *choice, int skipped_line) {
  struct nesting nesting;
  choice->place = 0;
  for (const uintptr_t *pc = spin->places; pc < spin->places + MOST_PLACES; pc++) {
    if (!*pc) continue;
    nesting.count = symbols_nesting(*pc, nesting.calls, MOST_INLINED);
    if (nesting.count == 1 && nesting.calls[0].line == skipped_line) continue;
    if (!choice->place) choice->common = nesting;
    choice->common.count = shared_depth(&choice->common, &nesting);
    if (choice->place &&
        (nesting.count > choice->depth || (nesting.count == choice->depth && *pc > choice->place)))
      continue;
    choice->place = *pc;
    choice->depth = nesting.count;
  }
}

/* Code that has no line of its own, such as an edge's counter, gets the first line of the outermost
 * function, even in the middle of an inlined one. So that line is not trusted if there are others.
 */
static long choose_place(void *unused) {
  (void)unused;
  enum { NO_LINE = -1 };
  struct stack *stack = &spin->first;
  struct choice choice;
  choose_among_places(&choice, NO_LINE);
  if (!choice.place) return 0;
  /* Functions that jump to each other share a frame, and only their caller stays. */
  if (!choice.common.count && spin->level + 1 < stack->depth) {
    spin->level++;
    return 0;
  }
  struct source_place start;
  struct choice trusted;
  symbols_nesting(unwind_function_holding(choice.place + 1), &start, 1);
  choose_among_places(&trusted, start.line);
  if (trusted.place && trusted.common.calls[0].line != start.line) choice = trusted;
  stack->pcs[spin->level] = choice.place;
  stack->hidden_inlined = choice.depth - greater(choice.common.count, 1);
  return 0;
}

const struct stack *spin_stack(void) {
  struct stack *stack = &spin->first;
  spin->ended = true;
  writer_call_with_room(choose_place);
  stack->depth -= spin->level;
  memmove(stack->pcs, stack->pcs + spin->level, stack->depth * sizeof *stack->pcs);
  return stack;
}
