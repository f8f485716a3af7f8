/* System V's shared memory, semaphores and message queues. Like files, they outlast a run. Only
 * what an exit would take back needs care. */
#include "executor/syscalls/run.h"

#include <sys/sem.h>
#include <sys/shm.h>

static long use_object(struct call *call) { return run_note_effect(call_make(call)); }
const struct rule rule_ipc_object = {.in_run = use_object};

/* An operation with SEM_UNDO is taken back only when the process ends. */
static long change_semaphores(struct call *call) {
  struct sembuf operation;
  for (unsigned i = 0; i < (unsigned)call->argument[2]; i++)
    if (!call_read(&operation, call->argument[1] + i * sizeof operation, sizeof operation) ||
        (operation.sem_flg & SEM_UNDO))
      return CALL_REFUSED;
  return use_object(call);
}
const struct rule rule_semaphores = {.in_run = change_semaphores};

enum { MOST_ATTACHED = 16 };

static long attached[MOST_ATTACHED]; /* the run's segments, by address; 0 once detached */
static unsigned attached_count;

static bool detach_all(void) {
  bool done = true;
  for (unsigned i = 0; i < attached_count; i++)
    if (attached[i]) done &= SYS(shmdt, attached[i]) == 0;
  return done;
}

/* An address of the program's choice could lie in the snapshot's memory. */
static long attach(struct call *call) {
  static const struct undo undo = {.undo = detach_all};
  unsigned place = __atomic_fetch_add(&attached_count, 1, __ATOMIC_RELAXED);
  if (place >= MOST_ATTACHED || call->argument[1]) return CALL_REFUSED;
  run_note_change(&undo);
  long address = use_object(call);
  if (!sys_failed(address)) attached[place] = address;
  return address;
}
const struct rule rule_attach = {.in_run = attach};

static long detach(struct call *call) {
  for (unsigned i = 0; i < MOST_ATTACHED; i++) {
    if (attached[i] != call->argument[0]) continue;
    attached[i] = 0;
    return call_make(call);
  }
  return CALL_REFUSED;
}
const struct rule rule_detach = {.in_run = detach};
