#include "executor/syscalls/cause.h"

#include "arch/x86_64/syscall_sites.h"
#include "base/unwind.h"
#include "common/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

/* The program chose these bytes, and they must stay one line of the statistics. */
static void add_printable(struct text *text, long path) {
  char letter;
  while (text->length + 1 < text->capacity && call_read(&letter, path++, 1) && letter)
    text_add(text, "%c", (unsigned char)letter < ' ' ? '?' : letter);
}

static void add_path_of_descriptor(struct text *text, int fd) {
  char link[32], path[sizeof((struct cause){0}).detail] = "";
  struct text name = text_on(link, sizeof link);
  text_add(&name, "/proc/self/fd/%d", fd);
  if (SYS(readlink, link, path, sizeof path - 1) <= 0) return;
  text_add(text, " of ");
  add_printable(text, (long)path);
}

static void add_file(struct text *text, const struct call *call) {
  const long *a = call->argument;
  switch (call->number) {
  case SYS_execve:
  case SYS_chroot:
  case SYS_execveat:
    text_add(text, " of ");
    add_printable(text, a[call->number == SYS_execveat]);
    break;
  case SYS_mmap:
    if (!(a[3] & MAP_ANONYMOUS)) add_path_of_descriptor(text, (int)a[4]);
    break;
  default: break;
  }
}

/* Stops at the first frame that is neither libc's nor the runtime's. */
static bool add_caller(const struct unwound_frame *frame, void *text) {
  struct dl_find_object own, found;
  if (_dl_find_object((void *)add_caller, &own) != 0 ||
      _dl_find_object((void *)frame->pc, &found) != 0)
    return false;
  const struct link_map *file = found.dlfo_link_map;
  if (file == own.dlfo_link_map || syscall_site_is_in_libc(frame->pc)) return true;
  text_add(text, " from ");
  add_printable(text, (long)(file->l_name[0] ? file->l_name : program_invocation_name));
  text_add(text, "+0x%lx", frame->pc - 1 - file->l_addr);
  return false;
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
  unwind_slowly(add_caller, &detail);
}

struct cause cause_named(const char *reason) {
  struct cause cause = {0};
  struct text name = text_on(cause.name, sizeof cause.name);
  text_add(&name, "%s", reason);
  return cause;
}
