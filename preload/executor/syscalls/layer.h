/* Layers change what a run sees of the world outside its process, such as its files or its
 * network. They stand between the program and the rules: each system call of a run passes through
 * them in turn, and then meets its rule.
 *
 * Unlike the rules, layers apply under every executor. So while one is in use, forked runs are
 * watched too, and so are the threads and forked children of any run. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_LAYER_H
#define RETTOKEN_EXECUTOR_SYSCALLS_LAYER_H

#include "executor/syscalls/rule.h"

struct layer {
  /* Returns the call's result: its own, or that of layer_pass_on. */
  long (*take_call)(struct call *call);

  /* Each of these may be missing. */
  void (*at_snapshot)(void); /* in the server, before it lists the open descriptors */
  void (*before_run)(void);  /* once the input is ready, in the server or a runner */
  void (*after_run)(void);   /* however the run has ended, in the process that answers for it */
};

/* Call before the snapshot. The first layer is the nearest to the program. */
void layers_add(const struct layer *layer);
bool layers_in_use(void);

/* Hands a call to what lies below a layer. It may be the program's, or one that the layer has made
 * up; exit_group ends the run. A call that starts a thread or a process, or returns from a signal,
 * must be the program's own, and its result must go back as it is. */
long layer_pass_on(const struct layer *from, struct call *call);

/* Returns a handler that takes calls through the layers, and then to `rules`. */
typedef long call_handler(struct call *call);
call_handler *layers_above(call_handler *rules);

/* Call in a process that is not going to be reset, before its run. */
void layers_watch_run(void);

void layers_at_snapshot(void);
void layers_before_run(void);
void layers_after_run(void);

#endif
