#include "executor/discard/originals.h"

#include "common/options.h"
#include "common/text.h"
#include "executor/discard/contents.h"

#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

static struct open_file {
  int fd;
  long offset;
  struct file file;
} open_files[64];
static size_t open_count;

void originals_note_descriptor(int fd, long offset, const struct file *file) {
  if (open_count < COUNT_OF(open_files))
    open_files[open_count++] = (struct open_file){fd, offset, *file};
}

void originals_rewind_descriptors(void) {
  struct file now;
  for (const struct open_file *old = open_files; old < open_files + open_count; old++)
    if (file_status_of(old->fd, &now) == 0 && file_is(&now, &old->file))
      SYS(lseek, old->fd, old->offset, SEEK_SET);
}

bool originals_is_made(const struct file *file) {
  for (struct record *record = NULL; (record = journal_previous_of(file, record));)
    if (record->made && record->file.born == file->born && !owner_is_lost(record_owner(record)))
      return true;
  return false;
}

bool originals_is_report(const char *path) {
  const char *stem = text_file_name(options.log_path), *name = text_file_name(path);
  if (!stem[0] || !text_starts_with(name, stem)) return false;
  name += strlen(stem);
  return name[0] == '.' && text_to_number(name + 1) == SYS(getpid, 0);
}

/* Whether what looks like a file is an interface of the kernel's. */
static bool is_virtual(long fd) {
  static const long types[] = {PROC_SUPER_MAGIC,    SYSFS_MAGIC,         CGROUP_SUPER_MAGIC,
                               CGROUP2_SUPER_MAGIC, DEBUGFS_MAGIC,       TRACEFS_MAGIC,
                               SECURITYFS_MAGIC,    SELINUX_MAGIC,       PIPEFS_MAGIC,
                               SOCKFS_MAGIC,        ANON_INODE_FS_MAGIC, DEVPTS_SUPER_MAGIC};
  struct statfs system;
  if (SYS(fstatfs, fd, &system) != 0) return false;
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (system.f_type == types[i]) return true;
  return false;
}

/* This owner's ORIGINAL record of a file, or NULL. */
static struct record *own_original(const struct file *file) {
  struct record *record = NULL;
  while ((record = journal_previous_of(file, record)))
    if (record->kind == RECORD_ORIGINAL && record_owner(record) == owner) break;
  return record;
}

/* If another owner's run has changed the file already, the original is what that one has saved. */
static struct record *add_original(const char *path, const struct file *file) {
  struct record fields = {.kind = RECORD_ORIGINAL, .nameless = !file->links, .file = *file};
  for (struct record *other = NULL; !fields.copy && (other = journal_previous_of(file, other));) {
    if (other->kind != RECORD_ORIGINAL || owner_is_lost(record_owner(other))) continue;
    fields.file = other->file;
    fields.copy = other->copy;
  }
  if (!fields.copy) fields.copy = ++journal->serial;
  fields.saved_from = fields.file.size;
  return journal_add(&fields, path, NULL, 0);
}

long originals_save_folder(const char *path, const struct file *folder) {
  return originals_is_made(folder) || own_original(folder) || add_original(path, folder) ? 0
                                                                                         : -ENOSPC;
}

/* Writes a path by which the file can be found again. */
static long find_path(long fd, const struct file *file, char *path) {
  if (!file->links) {
    struct text text = text_on(path, LONGEST_PATH);
    for (const struct open_file *old = open_files; old < open_files + open_count; old++)
      if (!text.length && file_is(file, &old->file))
        text_add(&text, "%s", file_alias(old->fd).path);
    return text.length ? 0 : ORIGINAL_IGNORED;
  }
  if (is_virtual(fd)) return ORIGINAL_IGNORED;
  long length = file_path(fd, path);
  if (length < 0) return length;
  if (originals_is_report(path)) return ORIGINAL_IGNORED;
  long found = file_find(path, length);
  if (found < 0) return found;
  struct file there;
  bool same = file_status_of(found, &there) == 0 && file_is(&there, file);
  SYS(close, found);
  return same ? 0 : -ESTALE;
}

static long save_xattr(long fd, const char *path, const struct file *file, const char *name,
                       bool if_absent_too) {
  /* The two buffers lie side by side, and take a name and the longest value. */
  char *pair = (char *)journal->scratch;
  struct alias alias = file_alias(fd);
  long size = SYS(getxattr, alias.path, name, pair + SCRATCH_BYTES, SCRATCH_BYTES);
  if (size == -EACCES) {
    long granted = file_grant(fd);
    size = SYS(getxattr, alias.path, name, pair + SCRATCH_BYTES, SCRATCH_BYTES);
    file_revoke(fd, granted);
  }
  /* With these the run's own call is going to fail. */
  if (size == -EFAULT || size == -ERANGE || size == -EOPNOTSUPP || size == -EINVAL) return 0;
  if (size < 0 && !if_absent_too) return 0;
  if (size < 0 && size != -ENODATA) return size;
  size_t name_size = strlen(name) + 1;
  pair = memcpy(pair + SCRATCH_BYTES - name_size, name, name_size);
  struct record fields = {
      .kind = RECORD_XATTR, .nameless = !file->links, .file = *file, .value_size = (int32_t)size};
  return journal_add(&fields, path, pair, name_size + (size < 0 ? 0 : size)) ? 0 : -ENOSPC;
}

/* The copy always reaches to the file's end, so one number tells what it holds. Other owners may
 * share it, and may have changed the bytes that they have saved. */
static long save_bytes(long fd, struct record *original, int64_t offset) {
  original->written = true;
  int64_t saved_from = original->saved_from;
  for (struct record *other = NULL; (other = journal_previous_of(&original->file, other));)
    if (other->kind == RECORD_ORIGINAL && other->copy == original->copy &&
        other->saved_from < saved_from)
      saved_from = other->saved_from;
  /* A run that writes a file backwards is not to pay for each step. */
  if (offset < saved_from) {
    offset = (int64_t)align_down(offset < 0 ? 0 : offset, SCRATCH_BYTES);
    long result = contents_save(fd, original->copy, offset, saved_from);
    if (result < 0) return result;
    saved_from = offset;
  }
  original->saved_from = saved_from;
  return 0;
}

long originals_save(long fd, const struct file *file, const struct change *change) {
  if (file_is(file, &owner->outputs[0]) || file_is(file, &owner->outputs[1]) ||
      originals_is_made(file))
    return ORIGINAL_IGNORED;
  char *path = journal->paths[0];
  struct record *original = own_original(file);
  long result = !original || change->xattr ? find_path(fd, file, path) : 0;
  if (result) return result;
  /* Writing a file or changing its owner takes its capabilities away. */
  if (!original && S_ISREG(file->mode) && (file->mode & 0111))
    result = save_xattr(fd, path, file, "security.capability", false);
  if (!result && !original && !(original = add_original(path, file))) result = -ENOSPC;
  if (!result && change->xattr) result = save_xattr(fd, path, file, change->xattr, true);
  if (!result && change->writes) result = save_bytes(fd, original, change->offset);
  if (!result && change->unlocked) original->free_writer = (int)SYS(getpid, 0);
  return result;
}
