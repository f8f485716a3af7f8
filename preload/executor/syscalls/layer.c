#include "executor/syscalls/layer.h"

#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"

static const struct layer *layers[4]; /* with room for all that there are, and a NULL */
static call_handler *below_all;

void layers_add(const struct layer *layer) {
  const struct layer **place = layers;
  while (*place) place++;
  *place = layer;
}

bool layers_in_use(void) { return layers[0]; }

long layer_pass_on(const struct layer *from, struct call *call) {
  const struct layer **place = layers;
  while (*place++ != from) continue;
  return *place ? (*place)->take_call(call) : below_all(call);
}

call_handler *layers_above(call_handler *rules) {
  if (!layers_in_use()) return rules;
  below_all = rules;
  return layers[0]->take_call;
}

void layers_watch_run(void) {
  if (LIKELY(!layers_in_use())) return;
  run.retired = true;
  watch_prepare(layers_above(run_take_call));
  if (!watch_start())
    sys_fatal("socket= and files=discard need a kernel that can trap system calls; that takes "
              "Linux 5.11");
}

void layers_at_snapshot(void) {
  for (const struct layer **layer = layers; *layer; layer++)
    if ((*layer)->at_snapshot) (*layer)->at_snapshot();
}

void layers_before_run(void) {
  for (const struct layer **layer = layers; *layer; layer++)
    if ((*layer)->before_run) (*layer)->before_run();
}

void layers_after_run(void) {
  for (const struct layer **layer = layers; *layer; layer++)
    if ((*layer)->after_run) (*layer)->after_run();
}
