#include "executor/syscalls/cause.h"

#include "arch/x86_64/syscall_sites.h"
#include "base/unwind.h"
#include "common/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

/* The program chose these bytes, and they must stay one line of the statistics. */
static void add_printable(struct text *text, long path) {
  char letter;
  while (text->length + 1 < text->capacity && call_read(&letter, path++, 1) && letter)
    text_add(text, "%c", (unsigned char)letter < ' ' ? '?' : letter);
}

static void add_path(struct text *text, long path) {
  text_add(text, " of ");
  add_printable(text, path);
}

static void add_path_of_descriptor(struct text *text, int fd) {
  char link[32], path[sizeof((struct cause){0}).detail] = "";
  struct text name = text_on(link, sizeof link);
  text_add(&name, "/proc/self/fd/%d", fd);
  if (SYS(readlink, link, path, sizeof path - 1) <= 0) return;
  add_path(text, (long)path);
}

static void add_object(struct text *text, const struct link_map *file) {
  add_printable(text, (long)(file->l_name[0] ? file->l_name : program_invocation_name));
}

static void add_object_at(struct text *text, long address) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0) return;
  text_add(text, " of ");
  add_object(text, found.dlfo_link_map);
}

static void add_file(struct text *text, const struct call *call) {
  const long *a = call->argument;
  switch (call->number) {
  case SYS_execve:
  case SYS_chroot:
  case SYS_chdir:
  case SYS_pivot_root:
  case SYS_umount2:
  case SYS_mq_open:
  case SYS_mq_unlink: add_path(text, a[0]); break;
  case SYS_mount: add_path(text, a[1]); break;
  case SYS_execveat:
    if (a[4] & AT_EMPTY_PATH)
      add_path_of_descriptor(text, (int)a[0]);
    else
      add_path(text, a[1]);
    break;
  case SYS_dup2:
  case SYS_dup3:
  case SYS_fchdir:
  case SYS_setns:
  case SYS_vmsplice: add_path_of_descriptor(text, (int)a[0]); break;
  case SYS_munmap:
  case SYS_mprotect:
  case SYS_mremap:
  case SYS_madvise: add_object_at(text, a[0]); break;
  case SYS_mmap:
    if (!(a[3] & MAP_ANONYMOUS)) add_path_of_descriptor(text, (int)a[4]);
    break;
  default: break;
  }
}

struct caller {
  const struct link_map *file;
  uintptr_t pc;
};

/* Stops at the first frame that is neither libc's nor the runtime's. Where there is none, as when
 * libc ends a thread, the innermost of libc's has to do. */
static bool find_caller(const struct unwound_frame *frame, void *data) {
  struct caller *caller = data;
  struct dl_find_object own, found;
  if (_dl_find_object((void *)find_caller, &own) != 0 ||
      _dl_find_object((void *)frame->pc, &found) != 0)
    return false;
  if (found.dlfo_link_map == own.dlfo_link_map) return true;
  bool in_libc = syscall_site_is_in_libc(frame->pc);
  if (!in_libc || !caller->file) *caller = (struct caller){found.dlfo_link_map, frame->pc};
  return in_libc;
}

static void add_caller(struct text *text) {
  struct caller caller = {0};
  unwind_slowly(find_caller, &caller);
  if (!caller.file) return;
  text_add(text, " from ");
  add_object(text, caller.file);
  text_add(text, "+0x%lx", caller.pc - 1 - caller.file->l_addr);
}

void cause_of_call(struct cause *cause, const struct call *call) {
  struct text name = text_on(cause->name, sizeof cause->name);
  struct text detail = text_on(cause->detail, sizeof cause->detail);
  if (call_name(call->number))
    text_add(&name, "%s", call_name(call->number));
  else
    text_add(&name, "syscall_%ld", call->number);
  text_add(&detail, "%s", cause->name);
  add_file(&detail, call);
  add_caller(&detail);
}

struct cause cause_named(const char *reason) {
  struct cause cause = {0};
  struct text name = text_on(cause.name, sizeof cause.name);
  text_add(&name, "%s", reason);
  return cause;
}
