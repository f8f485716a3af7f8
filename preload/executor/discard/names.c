/* Calls that add, remove and move names. A file of the user's that a run removes is only hidden: it
 * is renamed to a place out of sight, and so it comes back as the same file. */
#include "common/text.h"
#include "executor/discard/changes.h"
#include "executor/discard/store.h"
#include "executor/discard/undo.h"

#include <errno.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Where a name leads. */
struct place {
  char *path; /* absolute, and without links; it lies in the journal's buffers */
  struct file folder, file;
  bool exists, is_behind_link;
};

/* What `locate` returns if the call is bound to fail, or needs no record. */
enum { LEAVE_TO_KERNEL = 1, MOST_LINKS = 40 };

static bool is_bad_name(long error) {
  return error == -ENOENT || error == -ENOTDIR || error == -EACCES || error == -ELOOP ||
         error == -ENAMETOOLONG || error == -EFAULT || error == -EBADF;
}

/* Opens the folder of a path, which it cuts in two. `*last` becomes the name in that folder. */
static long open_folder(long base, char *path, const char **last) {
  size_t length = strlen(path);
  while (length > 1 && path[length - 1] == '/') path[--length] = 0;
  char *name = (char *)text_file_name(path);
  *last = name;
  if (name > path) name[-1] = 0;
  const char *folder = name == path ? "." : path[0] ? path : "/";
  return SYS(openat, base, folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static long describe(long folder, const char *last, struct place *place) {
  long result = file_status_of(folder, &place->folder);
  if (result < 0) return result;
  if (!last[0] || name_is_dots(last) || strlen(last) > NAME_MAX) return LEAVE_TO_KERNEL;
  long length = file_path(folder, place->path);
  if (length < 0) return length;
  if (length > 1) place->path[length++] = '/';
  memcpy(place->path + length, last, strlen(last) + 1);
  return 0;
}

/* Finds where a name leads; with `follow`, through links at its end. */
static long locate(struct name name, bool follow, struct place *place) {
  long result = file_status(name.folder, name.path, AT_SYMLINK_NOFOLLOW, &place->file);
  if (result < 0 && result != -ENOENT) return is_bad_name(result) ? LEAVE_TO_KERNEL : result;
  memcpy(journal->name, name.path, strlen(name.path) + 1);
  for (long base = name.folder, links = 0;; links++) {
    const char *last;
    long folder = open_folder(base, journal->name, &last);
    if (links) SYS(close, base);
    if (folder < 0) return is_bad_name(folder) ? LEAVE_TO_KERNEL : folder;
    place->exists = file_status(folder, last, AT_SYMLINK_NOFOLLOW, &place->file) == 0;
    long length = follow && place->exists && S_ISLNK(place->file.mode) && links < MOST_LINKS
                      ? SYS(readlinkat, folder, last, place->path, PATH_MAX - 1)
                      : 0;
    if (length <= 0) {
      place->is_behind_link = links;
      result = describe(folder, last, place);
      SYS(close, folder);
      return result;
    }
    memcpy(journal->name, place->path, length);
    journal->name[length] = 0;
    base = folder;
  }
}

static long open_folder_of(const struct place *place) {
  return file_find(place->path, text_file_name(place->path) - place->path - 1);
}

static long save_folder(const struct place *place) {
  char *name = (char *)text_file_name(place->path);
  name[-1] = 0;
  long result = originals_save_folder(place->path[0] ? place->path : "/", &place->folder);
  name[-1] = '/';
  return result;
}

/* Notes that a name is about to be added, for the file `known` or else for a new one. */
static struct record *note_added(const struct place *place, const struct file *known) {
  struct record fields = {.kind = RECORD_ADDED,
                          .made = !known || !known->links || originals_is_made(known)};
  if (known) fields.file = *known;
  return save_folder(place) < 0 ? NULL : journal_add(&fields, place->path, NULL, 0);
}

static struct record *note_moved(struct record fields, const struct place *from, const char *to) {
  fields.file = from->file;
  return save_folder(from) < 0 ? NULL : journal_add(&fields, from->path, to, strlen(to) + 1);
}

/* The inode of a file that is gone may next be given to one of the user's. */
static void note_destroyed(const struct file *file) {
  if (!S_ISDIR(file->mode) && file->links > 1) return;
  for (struct record *record = NULL; (record = journal_previous_of(file, record));)
    if (record->kind == RECORD_ADDED) record->done = true;
}

/* Whether a run may really remove a file. The way back of what it has moved can lead through any
 * folder, and through any file that has been exchanged. */
static bool is_expendable(const struct file *file) {
  if (!originals_is_made(file)) return false;
  return !journal_has_moves() || (!S_ISDIR(file->mode) && !journal_has_exchanges());
}

/* Makes a private folder on the mount of `place`, as far up as may be, so that the run is unlikely
 * to see it. Writes the path of a name in it. */
static long make_stand_in(const struct place *place, char *path) {
  for (size_t length = 0; place->path[length]; length++) {
    if (place->path[length] != '/') continue;
    struct place host = {.path = path};
    long folder = file_find(place->path, length);
    if (folder < 0) return folder;
    bool suits = file_status_of(folder, &host.folder) == 0 &&
                 host.folder.mount == place->file.mount &&
                 host.folder.device == place->folder.device &&
                 SYS(faccessat2, folder, "", W_OK | X_OK, AT_EMPTY_PATH | AT_EACCESS) == 0;
    struct text text = text_on(path, PATH_MAX);
    text_add(&text, "%.*s/" STORE_PREFIX "%lx", (int)length, place->path, ++journal->serial);
    struct record *record = suits ? note_added(&host, NULL) : NULL;
    const char *name = text_file_name(path);
    long result = record ? SYS(mkdirat, folder, name, 0700) : -ENOSPC;
    if (result == 0 && file_status(folder, name, AT_SYMLINK_NOFOLLOW, &host.file) == 0) {
      journal_identify(record, &host.file);
      SYS(fchmodat, folder, name, 0700); /* whatever the run's umask */
    } else if (record) {
      record->done = true;
    }
    SYS(close, folder);
    text_add(&text, "/file");
    if (result == 0) return 0;
  }
  return -EACCES;
}

static long rename_to(struct name name, const char *path) {
  struct call call = {.number = SYS_renameat,
                      .argument = {name.folder, (long)name.path, AT_FDCWD, (long)path}};
  return pass_on(&call);
}

/* Stands in for removing a name. A rename needs the same rights, and fails with the same errors. */
static long hide(const struct call *call, struct name name, const struct place *place,
                 struct record **record) {
  char *hideout = journal->paths[2];
  long result = 0;
  if (store_is_beside(&place->folder))
    memcpy(hideout, store_path(++journal->serial).text, sizeof(struct store_path));
  else if (place->file.mount != place->folder.mount)
    return -EBUSY;
  else if ((result = make_stand_in(place, hideout)) < 0)
    return result == -EACCES ? result : changes_refuse(call, result);
  struct record fields = {.kind = RECORD_MOVED, .hidden = !originals_is_made(&place->folder)};
  *record = note_moved(fields, place, hideout);
  if (!*record) return changes_refuse(call, -ENOSPC);
  result = rename_to(name, hideout);
  if (result == -EACCES && S_ISDIR(place->file.mode)) {
    /* But a folder that gets another parent must be writable itself. */
    long fd = file_find(place->path, strlen(place->path));
    struct change status_only = {0};
    if (fd >= 0 && originals_save(fd, &place->file, &status_only) >= 0) {
      long granted = file_grant(fd);
      result = SYS(renameat, name.folder, name.path, AT_FDCWD, hideout);
      file_revoke(fd, granted);
    }
    if (fd >= 0) SYS(close, fd);
  }
  if (result < 0) (*record)->done = true;
  return result == -EXDEV ? changes_refuse(call, result) : result;
}

/* 1 if the kernel is going to refuse to remove this for its type or its entries, and else 0. */
static long cannot_be_removed(const struct place *place, bool as_folder) {
  if (S_ISDIR(place->file.mode) != as_folder) return 1;
  if (!as_folder) return 0;
  long fd = file_find(place->path, strlen(place->path));
  if (fd < 0) return fd;
  long result = file_has_entries(fd);
  SYS(close, fd);
  return result;
}

/* What a call is about. Each of the functions below that takes one runs under the lock. */
struct request {
  struct call *call;
  struct name name, other;
  unsigned flags;
};

static long under_lock(long (*function)(const struct request *), struct request request) {
  uint64_t mask;
  if (!changes_begin_call(&mask)) return changes_refuse(request.call, -EROFS);
  long result = function(&request);
  journal_unlock(mask);
  return result;
}

/* The result of a call for which `locate` has not returned 0. */
static long without_place(struct call *call, long located) {
  return located < 0 ? changes_refuse(call, located) : pass_on(call);
}

/* Makes a call that adds the name at `place`. `is_open` says that it returns a descriptor. */
static long add_at(struct call *call, struct name name, const struct place *place,
                   const struct file *known, bool is_open) {
  if (store_holds(place->path)) return -ENOENT; /* as in a folder that has been removed */
  if (originals_is_report(place->path)) return pass_on(call);
  struct record *record = note_added(place, known);
  if (!record) return changes_refuse(call, -ENOSPC);
  long result = pass_on(call);
  struct file file;
  if (result < 0)
    record->done = true;
  else if (!known &&
           (is_open ? file_status_of(result, &file)
                    : file_status(name.folder, name.path, AT_SYMLINK_NOFOLLOW, &file)) == 0)
    journal_identify(record, &file);
  return result;
}

/* Whether all names of a file are hidden. A run may still have it open. */
static bool seems_removed(const struct file *file) {
  uint32_t hidden = 0;
  for (struct record *record = NULL; (record = journal_previous_of(file, record));)
    hidden += record->kind == RECORD_MOVED && store_holds(record_other(record));
  return hidden && hidden >= file->links;
}

static long add(const struct request *request) {
  struct place place = {.path = journal->paths[1]};
  struct name source = request->other;
  struct file linked;
  long result = locate(request->name, false, &place);
  if (result || place.exists) return without_place(request->call, result);
  bool is_link = request->flags;
  if (is_link && (result = file_status(source.folder, source.path, source.flags, &linked)) < 0)
    return result;
  if (is_link && seems_removed(&linked)) {
    /* The kernel would refuse the link, but look at the folder's rights first. */
    long folder = open_folder_of(&place);
    result = may_write((struct name){folder, "", AT_EMPTY_PATH}) ? -ENOENT : -EACCES;
    if (folder >= 0) SYS(close, folder);
    return result;
  }
  return add_at(request->call, request->name, &place, is_link ? &linked : NULL, false);
}

long names_add(struct call *call, struct name name, const struct name *source) {
  return under_lock(add, (struct request){call, name, source ? *source : name, source != NULL});
}

/* The same call of open or its kin with other flags. `how` is room for the argument of openat2. */
static struct call with_flags(const struct call *given, unsigned flags, struct open_how *how) {
  struct call call = *given;
  long *a = call.argument;
  if (call.number == SYS_openat2) {
    *how = *(const struct open_how *)a[2];
    how->flags = flags;
    if (!(flags & O_CREAT)) how->mode = 0;
    a[2] = (long)how;
    a[3] = sizeof *how;
  } else if (call.number == SYS_creat) {
    call.number = SYS_open;
    a[2] = a[1];
    a[1] = flags;
  } else {
    a[call.number == SYS_open ? 1 : 2] = flags;
  }
  return call;
}

static bool is_exclusive(unsigned flags) { return (flags & O_CREAT) && (flags & O_EXCL); }

static bool is_pipe_or_device(const struct file *file) {
  return S_ISFIFO(file->mode) || S_ISCHR(file->mode) || S_ISBLK(file->mode);
}

/* For `open_file` to return if another process has changed the name meanwhile. */
#define LOOK_AGAIN LONG_MIN

static long open_file(const struct request *request) {
  struct name name = request->name;
  unsigned flags = request->flags;
  struct place place = {.path = journal->paths[1]};
  if (file_status(name.folder, name.path, name.flags, &place.file) == 0) {
    if (is_exclusive(flags)) return pass_on(request->call);
    if (is_pipe_or_device(&place.file)) return LOOK_AGAIN;
    return flags & O_TRUNC
               ? change_file_locked(request->call, name, (struct change){.writes = true})
               : pass_on(request->call);
  }
  long result = flags & O_CREAT ? locate(name, !name.flags, &place) : LEAVE_TO_KERNEL;
  if (result) return without_place(request->call, result);
  /* With O_EXCL, a file that another process makes just now is not taken for the run's. */
  bool adds_flag = !(flags & O_EXCL) && !place.is_behind_link;
  struct open_how how;
  struct call call = with_flags(request->call, adds_flag ? flags | O_EXCL : flags, &how);
  /* What exists is a link that cannot be followed, a file that is named as a folder, or new. */
  if (place.exists && (!adds_flag || S_ISLNK(place.file.mode))) return pass_on(request->call);
  if (place.exists) return (result = pass_on(&call)) == -EEXIST ? LOOK_AGAIN : result;
  result = add_at(&call, name, &place, NULL, true);
  return result == -EEXIST && adds_flag ? LOOK_AGAIN : result;
}

long names_open(struct call *call, struct name name, int flags) {
  if ((flags & O_NOFOLLOW) || is_exclusive(flags)) name.flags = AT_SYMLINK_NOFOLLOW;
  for (long result;;) {
    struct file file;
    if (!is_exclusive(flags) && file_status(name.folder, name.path, name.flags, &file) == 0 &&
        is_pipe_or_device(&file)) {
      /* This may block, so it is made without the lock, and in a form that changes nothing. */
      if ((flags & O_TRUNC) && !may_write(name)) return -EACCES;
      struct open_how how;
      struct call harmless = with_flags(call, flags & ~(O_CREAT | O_TRUNC), &how);
      if ((result = pass_on(&harmless)) != -ENOENT) return result;
      if (file_status(name.folder, name.path, name.flags, &file) == 0) return result;
    }
    result = under_lock(open_file, (struct request){call, name, name, flags});
    if (result != LOOK_AGAIN) return result;
  }
}

static long remove_name(const struct request *request) {
  struct call *call = request->call;
  struct place place = {.path = journal->paths[1]};
  long result = locate(request->name, false, &place);
  if (result || !place.exists) return without_place(call, result);
  if (store_holds(place.path)) return -EACCES;
  if (!is_expendable(&place.file)) {
    struct record *record;
    result = cannot_be_removed(&place, request->flags);
    return result ? without_place(call, result) : hide(call, request->name, &place, &record);
  }
  if ((result = save_folder(&place)) < 0) return changes_refuse(call, result);
  if ((result = pass_on(call)) == 0) note_destroyed(&place.file);
  return result;
}

long names_remove(struct call *call, struct name name, bool is_folder) {
  return under_lock(remove_name, (struct request){call, name, name, is_folder});
}

/* A file that a run has made need not go back, so its new name is just one more to remove. */
static struct record *note_renamed(const struct place *from, const struct place *to,
                                   bool exchange) {
  if (!exchange && !S_ISDIR(from->file.mode) && is_expendable(&from->file))
    return save_folder(from) < 0 ? NULL : note_added(to, &from->file);
  struct record fields = {.kind = exchange ? RECORD_EXCHANGED : RECORD_MOVED};
  return save_folder(to) < 0 ? NULL : note_moved(fields, from, to->path);
}

/* The last name of a path, with the slashes after it. */
static const char *last_part(const char *path) {
  const char *last = path;
  for (; *path; path++)
    if (path[0] == '/' && path[1] && path[1] != '/') last = path + 1;
  return last;
}

/* Renames after the target has been hidden. The program's paths may have led through that. */
static long rename_in_folders(const struct request *request, const struct place *from,
                              const struct place *to) {
  long first = open_folder_of(from), second = open_folder_of(to);
  struct call call = {.number = SYS_renameat2,
                      .argument = {first, (long)last_part(request->name.path), second,
                                   (long)last_part(request->other.path), request->flags}};
  long result = first < 0 ? first : second < 0 ? second : pass_on(&call);
  if (first >= 0) SYS(close, first);
  if (second >= 0) SYS(close, second);
  return result;
}

static long move(const struct request *request) {
  struct call *call = request->call;
  struct place from = {.path = journal->paths[1]}, to = {.path = journal->paths[3]};
  long result = locate(request->name, false, &from) ?: locate(request->other, false, &to);
  bool exchange = request->flags & RENAME_EXCHANGE, replaces = to.exists && !exchange;
  if (result || !from.exists || from.folder.mount != to.folder.mount ||
      (to.exists ? file_is(&from.file, &to.file) || (request->flags & RENAME_NOREPLACE) : exchange))
    return without_place(call, result);
  if (store_holds(from.path) || store_holds(to.path)) return -ENOENT;
  struct record *hidden = NULL;
  if (replaces && !is_expendable(&to.file)) {
    if ((result = cannot_be_removed(&to, S_ISDIR(from.file.mode))))
      return without_place(call, result);
    if ((result = hide(call, request->other, &to, &hidden)) < 0) return result;
  }
  struct record *record = note_renamed(&from, &to, exchange);
  result = !record  ? changes_refuse(call, -ENOSPC)
           : hidden ? rename_in_folders(request, &from, &to)
                    : pass_on(call);
  if (result < 0 && record) record->done = true;
  if (result < 0 && hidden) undo_record(hidden);
  if (result == 0 && replaces && !hidden) note_destroyed(&to.file);
  return result;
}

long names_move(struct call *call, struct name from, struct name to, unsigned flags) {
  if (flags & RENAME_WHITEOUT) return changes_refuse(call, -EINVAL);
  return under_lock(move, (struct request){call, from, to, flags});
}
