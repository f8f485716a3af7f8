#include "executor/discard/undo.h"

#include "common/text.h"
#include "executor/discard/contents.h"
#include "executor/discard/store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A name in an open folder. */
struct entry {
  long folder;
  const char *name;
};

static struct entry open_entry(const char *path) {
  const char *name = text_file_name(path);
  return (struct entry){file_find(path, name - path - 1), name};
}

static void close_entry(struct entry entry) {
  if (entry.folder >= 0) SYS(close, entry.folder);
}

/* Returns the result of `action`, tried again with all rights to the entries' folders. */
static long insist(long (*action)(const struct record *, struct entry, struct entry),
                   const struct record *record, struct entry a, struct entry b) {
  if (a.folder < 0 || b.folder < 0) return a.folder < 0 ? a.folder : b.folder;
  long result = action(record, a, b);
  if (result != -EACCES) return result;
  long first = file_grant(a.folder), second = file_grant(b.folder);
  result = action(record, a, b);
  file_revoke(b.folder, second);
  file_revoke(a.folder, first);
  return result;
}

static bool is_what_was_added(const struct record *record, const struct file *file) {
  if (!file_is(file, &record->file)) return false;
  return record->made ? file->born == record->file.born : file->links > 1;
}

void undo_settle_last(void) {
  struct record *record = journal_last();
  if (LIKELY(!record || record->done || record->kind != RECORD_ADDED || record->file.inode)) return;
  struct file file;
  long fd = file_find(record->path, strlen(record->path));
  /* The run has had no time to give its file contents. */
  if (fd >= 0 && file_status_of(fd, &file) == 0 && (!S_ISREG(file.mode) || !file.size))
    journal_identify(record, &file);
  else
    record->done = true;
  if (fd >= 0) SYS(close, fd);
}

static long remove_added(const struct record *record, struct entry entry, struct entry same) {
  (void)same;
  struct file file;
  long result = file_status(entry.folder, entry.name, AT_SYMLINK_NOFOLLOW, &file);
  if (result < 0 || !is_what_was_added(record, &file)) return result;
  return SYS(unlinkat, entry.folder, entry.name, S_ISDIR(file.mode) ? AT_REMOVEDIR : 0);
}

static void undo_added(const struct record *record) {
  struct entry entry = open_entry(record->path);
  long result = insist(remove_added, record, entry, entry);
  close_entry(entry);
  if (result < 0 && result != -ENOENT && result != -ENOTDIR && owner_should_warn(WARNING_LEFT))
    message_warn("files=discard leaves %s behind, since %s (error %ld)", record->path,
                 result == -ENOTEMPTY ? "it holds files that no run is known to have made"
                                      : "it cannot be removed",
                 -result);
}

static long rename_back(const struct record *record, struct entry from, struct entry to) {
  bool exchange = record->kind == RECORD_EXCHANGED;
  long result = SYS(renameat2, from.folder, from.name, to.folder, to.name,
                    exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE);
  if (result != -EINVAL || exchange) return result;
  /* Some file systems take no flags. */
  struct file file;
  if (file_status(to.folder, to.name, AT_SYMLINK_NOFOLLOW, &file) != -ENOENT) return -EEXIST;
  return SYS(renameat, from.folder, from.name, to.folder, to.name);
}

static long move_back(const struct record *record, struct entry from, struct entry to) {
  struct file file;
  long result = file_status(from.folder, from.name, AT_SYMLINK_NOFOLLOW, &file);
  if (result < 0 || !file_is(&file, &record->file)) return result == -ENOENT ? 0 : result;
  if ((result = rename_back(record, from, to)) != -EACCES) return result;
  /* A folder that gets another parent must be writable itself. */
  const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  long moved[] = {SYS(openat, from.folder, from.name, flags),
                  SYS(openat, to.folder, to.name, flags)};
  long granted[] = {file_grant(moved[0]), file_grant(moved[1])};
  result = rename_back(record, from, to);
  for (size_t i = 0; i < COUNT_OF(moved); i++) {
    file_revoke(moved[i], granted[i]);
    if (moved[i] >= 0) SYS(close, moved[i]);
  }
  return result;
}

static void undo_move(const struct record *record) {
  struct entry from = open_entry(record_other(record)), to = open_entry(record->path);
  long result = from.folder == -ENOENT ? 0 : insist(move_back, record, from, to);
  close_entry(from);
  close_entry(to);
  if (result < 0)
    message_warn("files=discard cannot put %s back (error %ld); it is now %s", record->path,
                 -result, record_other(record));
}

/* Opens the file that a record is about with O_PATH, and gives its present status. */
static long open_file(const struct record *record, struct file *file) {
  long fd = record->nameless ? SYS(open, record->path, O_PATH | O_CLOEXEC)
                             : file_find(record->path, strlen(record->path));
  if (fd < 0 || (file_status_of(fd, file) == 0 && file_is(file, &record->file))) return fd;
  SYS(close, fd);
  return -ENOENT;
}

static long restore_status(long fd, const struct file *now, const struct file *then) {
  struct alias alias = file_alias(fd);
  long result = 0;
  bool other_owner = now->user != then->user || now->group != then->group;
  if (other_owner) result = SYS(fchownat, fd, "", then->user, then->group, AT_EMPTY_PATH);
  if ((other_owner || now->mode != then->mode) && !S_ISLNK(then->mode))
    result = SYS(chmod, alias.path, then->mode) ?: result;
  /* Only a file's owner may set its times. So this fails for a folder such as /tmp. */
  if (memcmp(now->times, then->times, sizeof now->times) != 0)
    SYS(utimensat, fd, "", then->times, AT_EMPTY_PATH);
  return result;
}

static bool has_copy(const struct record *record) {
  return record->kind == RECORD_ORIGINAL && record->saved_from < record->file.size;
}

static void drop_copy(struct record *record) {
  record->saved_from = record->file.size;
  for (struct record *other = NULL; (other = journal_previous_of(&record->file, other));)
    if (has_copy(other) && other->copy == record->copy) return;
  struct store_path path = store_path(record->copy);
  SYS(unlink, path.text);
}

static void tell_of_copy(const struct record *record) {
  message_warn("the former bytes of %s, from offset %ld to its size of %ld, are in %s",
               record->path, record->saved_from, record->file.size, store_path(record->copy).text);
}

static void undo_original(struct record *record) {
  struct file now;
  long fd = open_file(record, &now), result = fd;
  if (fd >= 0) {
    result = record->written ? contents_restore(fd, record) : 0;
    if (record->written) file_status_of(fd, &now);
    result = restore_status(fd, &now, &record->file) ?: result;
    SYS(close, fd);
  }
  if (result >= 0 || record->nameless || (result == -ENOENT && !has_copy(record))) {
    if (record->written) drop_copy(record);
  } else {
    message_warn("files=discard cannot restore %s (error %ld)", record->path, -result);
    if (has_copy(record)) tell_of_copy(record);
  }
}

static long set_xattr(long fd, const struct record *record) {
  struct alias alias = file_alias(fd);
  const char *name = record_other(record), *value = name + strlen(name) + 1;
  long size = SYS(getxattr, alias.path, name, journal->scratch[0], SCRATCH_BYTES);
  if (record->value_size < 0) return size == -ENODATA ? 0 : SYS(removexattr, alias.path, name);
  if (size == record->value_size && memcmp(journal->scratch[0], value, size) == 0) return 0;
  return SYS(setxattr, alias.path, name, value, record->value_size, 0);
}

static void undo_xattr(const struct record *record) {
  struct file now;
  long fd = open_file(record, &now);
  if (fd < 0) return;
  long result = set_xattr(fd, record);
  if (result == -EACCES) {
    long granted = file_grant(fd);
    result = set_xattr(fd, record);
    file_revoke(fd, granted);
  }
  SYS(close, fd);
  if (result < 0 && result != -ENODATA)
    message_warn("files=discard cannot restore the attribute %s of %s (error %ld)",
                 record_other(record), record->path, -result);
}

void undo_record(struct record *record) {
  switch (record->kind) {
  case RECORD_ADDED: undo_added(record); break;
  case RECORD_ORIGINAL: undo_original(record); break;
  case RECORD_XATTR: undo_xattr(record); break;
  default: undo_move(record);
  }
  record->done = true;
}

static bool is_move(const struct record *record) {
  return record->kind == RECORD_MOVED || record->kind == RECORD_EXCHANGED;
}

static bool changes_way_to(const struct record *change, const char *path) {
  if (change->kind != RECORD_ADDED && !is_move(change)) return false;
  return path_is_within(path, change->path) ||
         (is_move(change) && path_is_within(path, record_other(change)));
}

static bool affects(const struct record *change, const struct record *other) {
  if (change->kind == RECORD_XATTR)
    return other->kind == RECORD_XATTR && file_is(&change->file, &other->file);
  return changes_way_to(change, other->path) ||
         (is_move(other) && changes_way_to(change, record_other(other)));
}

/* Whether a record has to be undone before some selected one, from `first` on, can be. */
static bool is_in_the_way(const struct record *record, const struct record *first) {
  for (const struct record *earlier = first; earlier < record; earlier = journal_next(earlier))
    if (earlier->selected && (affects(earlier, record) || affects(record, earlier))) return true;
  return false;
}

/* Selects what is to be undone. But if that takes in a file which another owner's run may go on
 * writing unseen, it must wait for the end of that run; then this returns that owner. */
static struct owner *select_records(const struct owner *whose) {
  const struct record *first = NULL;
  for (struct record *record = NULL; (record = journal_next(record));) {
    struct owner *its = record_owner(record);
    record->selected = its == whose || (first && is_in_the_way(record, first));
    if (!record->selected) continue;
    if (its != whose && record->free_writer && !owner_is_lost(its)) return its;
    if (!first) first = record;
  }
  return NULL;
}

void undo_all_of(struct owner *whose) {
  undo_settle_last();
  struct owner *heir = select_records(whose);
  if (heir) {
    for (struct record *record = NULL; (record = journal_next(record));)
      if (record_owner(record) == whose) record->owner = heir - journal->owners;
  } else {
    journal_visit_selected(undo_record);
    journal_compact();
  }
  whose->has_records = false;
}

void undo_abandon(const struct owner *lost) {
  bool told = false;
  for (struct record *record = NULL; (record = journal_next(record));) {
    if (record_owner(record) != lost) continue;
    if (!told)
      message_warn(
          "an earlier run with files=discard was killed along with its rettoken-keeper, so "
          "its changes have stayed, the first of them to %s",
          record->path);
    told = true;
    if (is_move(record)) message_warn("%s was moved to %s", record->path, record_other(record));
    if (has_copy(record)) tell_of_copy(record);
    record->done = true;
  }
  journal_compact();
}
