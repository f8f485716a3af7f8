#include "executor/discard/programs.h"

#include "base/campaign.h"
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <linux/sched.h>
#include <string.h>

/* The new environment lies on the stack, which is small in the child of posix_spawn. */
enum { MOST_VARIABLES = 1024, LONGEST_VALUE = 4096 };

static char runtime[PATH_MAX];

void programs_prepare(void) {
  Dl_info info;
  struct text text = text_on(runtime, sizeof runtime);
  if (dladdr(runtime, &info) && info.dli_fname) campaign_add_absolute(&text, info.dli_fname);
  /* LD_PRELOAD has no way to quote these. */
  for (size_t i = 0; i < text.length; i++)
    if (runtime[i] == ' ' || runtime[i] == ':') runtime[0] = 0;
}

static void warn_unfollowed(const char *program, const char *reason) {
  if (owner_should_warn(WARNING_PROGRAM))
    message_warn("files=discard cannot follow the run into %s, %s; its changes to files stay",
                 program, reason);
}

/* The rules do not watch the child of vfork or posix_spawn, which shares its parent's memory. But
 * it may open files, and it chooses the next program's environment. The notes that it could
 * overwrite no longer matter once the runner has retired. */
long programs_clone(struct call *call) {
  uint64_t flags = call->number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0;
  if (call->number == SYS_clone) flags = call->argument[0];
  if (call->number == SYS_clone3) call_read(&flags, call->argument[0], sizeof flags);
  if ((flags & CLONE_THREAD) || !(flags & (CLONE_VM | CLONE_FILES | CLONE_CLEAR_SIGHAND)))
    return pass_on(call);
  /* The child would lose the handler that takes its calls. libc then tries the older call. */
  if (call->number == SYS_clone3 && (flags & CLONE_CLEAR_SIGHAND)) return -ENOSYS;
  changes_trust_none();
  if (!(flags & CLONE_VM)) return pass_on(call);
  run_retire(call);
  return watch_clone(call, true);
}

/* Why the dynamic loader is not going to preload the runtime into a file, or NULL. */
static const char *obstacle_in(long fd) {
  struct file file;
  Elf64_Ehdr header;
  if (file_status_of(fd, &file) < 0 || !(file.mode & 0111)) return NULL;
  if (((file.mode & S_ISUID) && file.user != SYS(getuid, 0)) ||
      ((file.mode & S_ISGID) && file.group != SYS(getgid, 0)))
    return "which is setuid or setgid";
  if (SYS(pread64, fd, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return NULL;
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return "which is a 32-bit program";
  Elf64_Phdr segment;
  for (size_t i = 0; i < header.e_phnum; i++)
    if (SYS(pread64, fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment) > 0 &&
        segment.p_type == PT_INTERP)
      return NULL;
  return "which is linked statically";
}

static const char *obstacle_to(struct name name) {
  long fd = name.path[0] ? SYS(openat, name.folder, name.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                         : file_reopen(name.folder, O_RDONLY | O_NONBLOCK);
  if (fd < 0) return NULL;
  const char *obstacle = obstacle_in(fd);
  SYS(close, fd);
  return obstacle;
}

static bool lists_runtime(const char *list) {
  for (; *list; list++)
    if (text_starts_with(list, text_file_name(runtime))) return true;
  return false;
}

static const char *value_of(const char *variable, const char *start) {
  return text_starts_with(variable, start) ? variable + strlen(start) : NULL;
}

long programs_execute(struct call *call, struct name name, int index) {
  struct file file;
  if (file_status(name.folder, name.path, name.flags, &file) < 0 || !S_ISREG(file.mode))
    return pass_on(call);
  const char *const *given = (const char *const *)call->argument[index];
  const char *preload = "", *settings = "", *variable;
  size_t count = 0;
  for (; given; count++) {
    if (!call_read(&variable, (long)(given + count), sizeof variable) ||
        (variable && !sys_readable((uintptr_t)variable)))
      return pass_on(call);
    if (!variable) break;
    preload = value_of(variable, "LD_PRELOAD=") ?: preload;
    settings = value_of(variable, "RETTOKEN_OPTIONS=") ?: settings;
  }
  const char *obstacle = obstacle_to(name);
  if (!runtime[0]) obstacle = "since the runtime's path has a space or a colon";
  if (count > MOST_VARIABLES || strlen(preload) + strlen(settings) > LONGEST_VALUE)
    obstacle = "whose environment is too large";
  if (obstacle) {
    warn_unfollowed(name.path, obstacle);
    return pass_on(call);
  }

  char keeper[48], new_preload[strlen(runtime) + strlen(preload) + 16];
  char new_settings[strlen(settings) + 48];
  const char *environment[count + 4], **end = environment;
  struct text text = text_on(keeper, sizeof keeper);
  text_add(&text, KEEPER_VARIABLE "=%d", owners_keeper);
  *end++ = keeper;
  bool adds_runtime = !lists_runtime(preload);
  if (adds_runtime) {
    text = text_on(new_preload, sizeof new_preload);
    text_add(&text, "LD_PRELOAD=%s%s%s", runtime, preload[0] ? ":" : "", preload);
    *end++ = new_preload;
    /* Nobody has asked for the leaks of this program. */
    text = text_on(new_settings, sizeof new_settings);
    text_add(&text, "RETTOKEN_OPTIONS=%s%sdetect_leaks=0", settings, settings[0] ? ":" : "");
    *end++ = new_settings;
  }
  for (size_t i = 0; i < count; i++)
    if (!value_of(given[i], KEEPER_VARIABLE "=") &&
        !(adds_runtime &&
          (value_of(given[i], "LD_PRELOAD=") || value_of(given[i], "RETTOKEN_OPTIONS="))))
      *end++ = given[i];
  *end = NULL;
  struct call changed = *call;
  changed.argument[index] = (long)environment;
  return pass_on(&changed);
}
