#include "executor/discard/discard.h"

#include "base/engine.h"
#include "base/process.h"
#include "base/thread.h"
#include "common/options.h"
#include "common/text.h"
#include "executor/discard/calls.h"
#include "executor/discard/keeper.h"
#include "executor/discard/programs.h"
#include "executor/discard/undo.h"
#include "server/descriptors.h"

#include <string.h>
#include <valgrind/valgrind.h>

static bool in_use, has_server, is_before_snapshot;

/* The paths of the files that are mapped at the snapshot, one after another. A run can write these
 * without any call, so they are saved before each. */
static char mapped[4 * PATH_MAX];
static size_t mapped_size;

bool discard_prepare(void) {
  const char *keeper = process_variable(KEEPER_VARIABLE);
  if (options.files != FILES_DISCARD && !keeper) return false;
  if (RUNNING_ON_VALGRIND) {
    message_warn("files=discard does nothing under Valgrind, so this run's changes to files stay");
    return false;
  }
  in_use = true;
  is_before_snapshot = has_server = process.fuzzed && engine->wants_server();
  programs_prepare();
  if (keeper && !has_server) {
    keeper_join((int)text_to_number(keeper));
    return false;
  }
  /* The message of such a run is not shown. */
  if (process.fills && (has_server || options.suspect_log[0]))
    message_warn("files=discard does nothing under Valgrind, so the runs that confirm this mode's "
                 "findings change files for good");
  keeper_start();
  return !has_server;
}

void discard_finish_run(void) {
  originals_rewind_descriptors();
  if (LIKELY(!__atomic_load_n(&owner->has_records, __ATOMIC_RELAXED))) return;
  uint64_t mask = journal_lock();
  undo_all_of(owner);
  journal_unlock(mask);
}

void discard_note_mapping(int fd) {
  struct file file;
  if (!is_before_snapshot || file_status_of(fd, &file) < 0 || !S_ISREG(file.mode) || !file.links ||
      (SYS(fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDWR)
    return;
  uint64_t mask = journal_lock();
  char *path = journal->paths[0];
  long length = file_path(fd, path);
  if (length >= 0 && (size_t)length < sizeof mapped - mapped_size) {
    memcpy(mapped + mapped_size, path, length + 1);
    mapped_size += length + 1;
  } else {
    message_warn(
        "files=discard cannot keep track of all files that are mapped before the snapshot, "
        "so changes to some stay; set snapshot=start");
  }
  journal_unlock(mask);
}

static void save_mapped_files(void) {
  uint64_t mask;
  if (LIKELY(!mapped_size) || !changes_begin(&mask)) return;
  for (const char *path = mapped; path < mapped + mapped_size; path += strlen(path) + 1) {
    struct file file;
    long fd = file_find(path, strlen(path));
    if (fd < 0) continue;
    long result =
        file_status_of(fd, &file)
            ?: originals_save(fd, &file, &(struct change){.writes = true, .unlocked = true});
    SYS(close, fd);
    if (result >= 0) continue;
    journal_unlock(mask);
    sys_fatal("files=discard cannot save %s (error %ld); is /tmp full?", path, -result);
  }
  journal_unlock(mask);
}

static void survey_descriptors(void) {
  is_before_snapshot = false;
  size_t count;
  descriptors_survey();
  for (const struct descriptor *old = descriptors_old(&count); count; old++, count--) {
    struct file file;
    if (file_status_of(old->fd, &file) < 0) continue;
    if (old->kind == DESCRIPTOR_OUTPUT && S_ISREG(file.mode) && !changes_is_output(&file))
      originals_note_descriptor(old->fd, old->offset, &file);
    else
      changes_trust(old->fd);
  }
}

const struct layer discard_layer = {.take_call = discard_take_call,
                                    .at_snapshot = survey_descriptors,
                                    .before_run = save_mapped_files,
                                    .after_run = discard_finish_run};

void discard_start(void) {
  if (!in_use) return;
  layers_add(&discard_layer);
  if (has_server) return;
  if (thread_count_others())
    message_warn("files=discard does not watch the threads that libraries have started before "
                 "main, so their changes to files stay");
  if (!syscall_handler) layers_watch_run();
}
