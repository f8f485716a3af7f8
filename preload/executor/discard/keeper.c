#include "executor/discard/keeper.h"

#include "base/signal_action.h"
#include "executor/discard/store.h"
#include "executor/discard/undo.h"

#include <sys/prctl.h>
#include <sys/wait.h>

enum { WRITERS_PATIENCE = 2000 }; /* milliseconds */

/* A run dies a moment after its server, and until then it may write through a mapping. */
static void await_free_writers(void) {
  int writers[16];
  size_t count = 0;
  uint64_t mask = journal_lock();
  owner->closed = true;
  for (struct record *record = NULL; count < COUNT_OF(writers) && (record = journal_next(record));)
    if (record_owner(record) == owner && record->free_writer &&
        (!count || writers[count - 1] != record->free_writer))
      writers[count++] = record->free_writer;
  journal_unlock(mask);
  while (count) process_has_ended(writers[--count], WRITERS_PATIENCE);
}

/* It has a session of its own and blocks all signals, to outlast whatever ends the campaign. */
static __attribute__((noreturn)) void keep(long store, int process) {
  SYS(prctl, PR_SET_NAME, "rettoken-keeper");
  SYS(chdir, "/");
  /* It keeps only stderr and the store. */
  if (store != 3) SYS(dup2, store, 3);
  SYS(close_range, 0, 1, 0);
  SYS(close_range, 4, UINT32_MAX, 0);
  while (!process_has_ended(process, -1)) SYS(poll, NULL, 0, 10);
  await_free_writers();
  journal_lock();
  undo_all_of(owner);
  owner->keeper = 0;
  journal_unlock(UINT64_MAX);
  store_close(3);
  for (;;) SYS(exit_group, 0);
}

/* The keeper is a grandchild, so that the program never meets it among its children. */
static void spawn(long store) {
  long child = SYS(clone, 0);
  if (child == 0) {
    int process = owner->process;
    SYS(setsid, 0);
    long keeper = SYS(clone, SIGCHLD);
    if (keeper == 0) keep(store, process);
    if (keeper > 0) owner->keeper = (int)keeper;
    SYS(exit_group, 0);
  }
  if (child > 0) SYS(wait4, child, NULL, __WALL, NULL);
}

/* Clears up after owners that have ended, so that this one does not start among their files.
 * Returns the place for this process. It has one already if it has executed another build. */
static struct owner *find_place(int process) {
  struct owner *place = NULL;
  for (struct owner *other = journal->owners; other < journal->owners + MOST_OWNERS; other++) {
    if (other->keeper && owner_is_lost(other)) {
      undo_abandon(other);
      other->keeper = 0;
    }
    if (other->keeper && other->has_records && process_has_ended(other->process, 0)) {
      other->closed = true;
      bool may_be_written = false;
      for (struct record *record = NULL; (record = journal_next(record));)
        may_be_written |= record_owner(record) == other && record->free_writer;
      if (!may_be_written) undo_all_of(other);
    }
    if (other->keeper ? other->process == process && !other->closed : !place) place = other;
  }
  return place;
}

void keeper_start(void) {
  int process = (int)SYS(getpid, 0);
  struct owner fresh = {.process = process};
  file_status_of(1, &fresh.outputs[0]);
  file_status_of(2, &fresh.outputs[1]);
  long store = store_open();
  uint64_t mask = journal_lock();
  owner = find_place(process);
  if (owner && !owner->keeper) {
    *owner = fresh;
    spawn(store);
  }
  owners_keeper = owner ? owner->keeper : 0;
  journal_unlock(mask);
  SYS(close, store);
  if (!owners_keeper)
    sys_fatal("files=discard cannot start its keeper; the machine is short of processes, or more "
              "than %d programs use the option at once",
              MOST_OWNERS);
}

void keeper_join(int keeper) {
  owners_keeper = keeper;
  if (keeper <= 0 || !store_join()) return;
  for (size_t i = 0; i < MOST_OWNERS && !owner; i++)
    if (journal->owners[i].keeper == keeper) owner = &journal->owners[i];
}
