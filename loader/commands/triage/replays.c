#include "commands/triage/replays.h"

#include "commands/triage/confirm.h"
#include "replay/hangs.h"
#include "replay/smoke_test.h"
#include "util/buffer.h"
#include "util/progress.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

/* A shorter limit proves no hang by itself. A user may choose one to get past slow inputs. */
enum { GENEROUS_MS = 1000 };

/* An input that was expected to fail, but only logged a suspect. It counts as not reproduced if
 * that suspect turns out to be harmless. */
struct pending {
  const struct suspect_input *item;
  char *input, *reason;
};

struct work {
  struct replays *replays;
  struct smoke_test smoke;
  struct buffer pending;
  struct inputs failed;    /* to be replayed again, past the ignored errors */
  struct inputs oversized; /* likewise, past their large requests */
  size_t done_again, due_again;
};

static bool is_timeout(const struct work *work, const struct replay *replay) {
  /* A program that stalls before it looks at its input has a wrong command, not a bug. */
  return replay->outcome == OUTCOME_HANG && work->smoke.watch.seen &&
         (replay->tag == INPUT_HANG || replay->limit >= GENEROUS_MS);
}

static void add_finding(struct work *work, const struct replay *replay) {
  bugs_add(work->replays->bugs, replay);
  if (!replay->bypass.large_requests && bypass_is_large_request(replay->report))
    inputs_add_failure(&work->oversized, replay->input, false);
}

static void take_failure(struct work *work, const struct replay *replay) {
  struct replays *replays = work->replays;
  replays->tally->failing++;
  add_finding(work, replay);
  if (replay->outcome == OUTCOME_HANG) return;
  if (replays->ignore) inputs_add_failure(&work->failed, replay->input, replay->tag == INPUT_HANG);
  /* If it logged suspects too, an uninitialised value may be the real cause, so have it confirmed.
   * A campaign has saved such inputs as suspects already. */
  if (*replay->suspects && !replays->request->inputs->instance)
    suspect_inputs_add(&replays->suspect_inputs, replay->input);
}

static void take_clean(struct work *work, const struct replay *replay) {
  struct replays *replays = work->replays;
  const struct suspect_input *item =
      *replay->suspects ? suspect_inputs_add(&replays->suspect_inputs, replay->input) : NULL;
  if (replay->tag == INPUT_CORPUS) return;
  char *reason = replay->tag == INPUT_HANG
                     ? format("it was only slow, and ends after %u ms", replay->milliseconds)
                     : replay_reason(replay, replays->request->invocation);
  if (replay->tag == INPUT_HANG)
    tally_slow(replays->tally, replay->input, reason);
  else if (!item)
    tally_skip(replays->tally, REMARK_CLEAN, replay->input, reason);
  else
    BUFFER_PUSH(&work->pending, struct pending, item, format("%s", replay->input),
                format("%s", reason));
  free(reason);
}

static void take_replay(const struct replay *replay, void *context) {
  static const enum remark remarks[] = {[OUTCOME_HANG] = REMARK_HANG,
                                        [OUTCOME_EMPTY] = REMARK_EMPTY,
                                        [OUTCOME_UNREADABLE] = REMARK_UNREADABLE};
  struct work *work = context;
  const struct replays *replays = work->replays;
  progress_bar("replaying", ++replays->tally->inputs, replays->request->inputs->count);
  smoke_test_count(&work->smoke, replay);
  if (replay->outcome == OUTCOME_FINDING || is_timeout(work, replay)) {
    take_failure(work, replay);
  } else if (replay->outcome == OUTCOME_CLEAN) {
    take_clean(work, replay);
  } else {
    char *reason = replay_reason(replay, replays->request->invocation);
    tally_skip(replays->tally, remarks[replay->outcome], replay->input, reason);
    free(reason);
  }
}

static void take_later_replay(const struct replay *replay, void *context) {
  struct work *work = context;
  progress_bar("going past", ++work->done_again, work->due_again);
  /* Each of these runs says how many errors it has ignored, which is no news here. */
  const char *errors = replay->errors;
  for (const char *message; (message = messages_next(&work->smoke.messages, &errors));) {
    if (after(message, "ignored ")) continue;
    progress_clear();
    note("the runtime says: %s", message);
  }
  if (replay->outcome == OUTCOME_FINDING || is_timeout(work, replay)) add_finding(work, replay);
}

static void replay_all(struct work *work, struct inputs *inputs, struct bypass bypass,
                       void (*take)(const struct replay *, void *)) {
  const struct triage_request *request = work->replays->request;
  struct hang_screen *screen = hang_screen_open(
      &(struct hang_screen_request){request->invocation, request->jobs, request->all_hangs, bypass,
                                    &work->smoke.watch, take, work});
  enum input_role role;
  for (const char *input; (input = inputs_next(inputs, &role));) {
    if (role == INPUT_SUSPECT)
      suspect_inputs_add(&work->replays->suspect_inputs, input);
    else
      hang_screen_submit(screen, input, role);
  }
  size_t presumed = hang_screen_close(screen);
  progress_clear();
  if (presumed)
    note("%zu input%s stopped after %d ms, where others had outlasted %u ms, and counted with "
         "those; `rettoken triage --all-hangs` gives each the full time",
         presumed, presumed == 1 ? " was" : "s were", PROBE_MS, request->invocation->timeout);
}

static void confirm_all(struct work *work) {
  struct replays *replays = work->replays;
  const struct triage_request *request = replays->request;
  const struct suspect_inputs *suspect_inputs = &replays->suspect_inputs;
  size_t late = confirm_suspects(
      &(struct confirm_request){&replays->suspect_inputs, replays->bugs, request->invocation,
                                request->results, request->jobs, request->confirm_seconds});
  const char *campaign = request->inputs->campaign;
  if (late)
    note("Memcheck stopped after %u s, with %zu suspect%s to go; `rettoken triage%s%s` goes on "
         "from there",
         request->confirm_seconds, late, plural(late), campaign ? " " : "", campaign ?: "");
  BUFFER_EACH(&work->pending, struct pending, pending) {
    if (pending->item->state == SUSPECT_HARMLESS)
      tally_skip(replays->tally, REMARK_CLEAN, pending->input, pending->reason);
  }
  for (size_t i = 0; i < suspect_inputs->count; i++) {
    const struct suspect_input *item = suspect_inputs->items[i];
    replays->tally->inputs += !item->unnamed;
    replays->tally->failing += item->state == SUSPECT_CONFIRMED;
    if (item->state == SUSPECT_UNCONFIRMED) tally_unconfirmed(replays->tally, item);
  }
}

/* Fails if the replays have checked nothing. An error that they did meet is listed all the same. */
static void require_checks(struct work *work) {
  const struct replays *replays = work->replays;
  struct smoke_test *smoke = &work->smoke;
  if (!smoke->runs && replays->suspect_inputs.count)
    smoke_test_try(smoke, replays->suspect_inputs.items[0]->input);
  const char *complaint = smoke_test_complaint(smoke);
  if (!complaint) return;
  if (!replays->bugs->count && (!replays->request->command_checked || smoke->unloaded))
    fail(STATUS_FAILED, "%s", complaint);
  note("warning: %s", complaint);
}

static void replay_again(struct work *work, struct inputs *inputs, struct bypass bypass) {
  if (!inputs->count) return;
  const struct replays *replays = work->replays;
  work->done_again = 0;
  work->due_again = inputs->count;
  bugs_close(replays->bugs);
  replay_all(work, inputs, bypass, take_later_replay);
  bugs_identify(replays->bugs, replays->request->invocation, replays->request->jobs);
}

/* The first replays go past nothing, so that ignored bugs and large requests stay in sight. Only
 * then are the inputs that failed run past them, to see what lies behind. */
void replays_run(struct replays *replays) {
  const struct triage_request *request = replays->request;
  struct work work = {.replays = replays, .smoke.invocation = request->invocation};
  const struct arguments *slow = &request->inputs->slow;
  for (size_t i = 0; i < slow->count; i++)
    tally_slow(replays->tally, slow->items[i], "libFuzzer saved it as slow, so it is not replayed");
  replay_all(&work, request->inputs, (struct bypass){0}, take_replay);
  confirm_all(&work);
  bugs_identify(replays->bugs, request->invocation, request->jobs);
  require_checks(&work);
  replay_again(&work, &work.failed, (struct bypass){.ignore = replays->ignore});
  replay_again(&work, &work.oversized, (struct bypass){replays->ignore, .large_requests = true});
}
