#include "switching/variants.h"

#include "base/engine.h"
#include "base/zone.h"
#include "common/text.h"
#include "rettoken-abi.h"
#include "server/descriptors.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STATE_VARIABLE "__RETTOKEN_SHARED_STATE"

enum { WATCHED_DESCRIPTORS = 64 };

/* The variables in which the loader names the build of each mode. */
static const char *const path_variables[MODE_COUNT] = {
#define MODE(id, name, ...) RETTOKEN_VARIANT_PREFIX #name,
#include "modes.def"
#undef MODE
};

/* How this process was executed, so that another build can be executed in the same way. */
static struct {
  char **argv, **environment;
  const char *paths[MODE_COUNT];
  uint64_t signal_mask, open_descriptors;
  int pid, shared_state, folder;
} origin;

static size_t room_for(char *const *strings) {
  size_t size = 2 * sizeof *strings;
  for (; *strings; strings++) size += sizeof *strings + strlen(*strings) + 1;
  return size;
}

/* Copies a NULL-terminated array of strings, and leaves room to append one more pointer. */
static char **copy_of(char *const *strings, size_t *count) {
  char **copy = sys_map(room_for(strings), false);
  if (!copy) sys_fatal("no memory for the fork server");
  for (*count = 0; strings[*count];) ++*count;
  char *text = (char *)(copy + *count + 2);
  for (size_t i = 0; i < *count; text += strlen(strings[i++]) + 1)
    copy[i] = memcpy(text, strings[i], strlen(strings[i]) + 1);
  return copy;
}

static void note_origin(char **argv, bool first_build) {
  static char setting[sizeof STATE_VARIABLE + 16];
  size_t count;
  origin.argv = copy_of(argv, &count);
  origin.environment = copy_of(environ, &count);
  struct text text = text_on(setting, sizeof setting);
  text_add(&text, STATE_VARIABLE "=%d", origin.shared_state);
  if (first_build) origin.environment[count] = setting;
  origin.pid = (int)SYS(getpid, 0);
  origin.folder = descriptors_make_own(SYS(open, ".", O_PATH));
  SYS(rt_sigprocmask, SIG_BLOCK, NULL, &origin.signal_mask, sizeof origin.signal_mask);
  for (int fd = 0; fd < WATCHED_DESCRIPTORS; fd++)
    origin.open_descriptors |= (uint64_t)(SYS(fcntl, fd, F_GETFD) >= 0) << fd;
}

static struct shared_state *map_shared_state(bool first_build) {
  long fd = first_build ? SYS(memfd_create, "shared state", 0)
                        : text_to_number(process_variable(STATE_VARIABLE));
  if (first_build) SYS(ftruncate, fd, sizeof(struct shared_state));
  long start = zone_map_file(ZONE_RUNTIME, fd, sizeof(struct shared_state));
  origin.shared_state = first_build ? descriptors_make_own(fd) : descriptors_keep_own((int)fd);
  return sys_failed(start) || origin.shared_state < 0 ? NULL : (struct shared_state *)start;
}

struct shared_state *variants_open_shared_state(char **argv) {
  unsigned available = 0;
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    if (mode_row_of(mode)->variant && (origin.paths[mode] = process_variable(path_variables[mode])))
      available |= 1U << mode;
  enum mode current = mode_of(traits.unit_flags);
  if (!(available >> current & 1)) return sys_map(sizeof(struct shared_state), true);

  bool first_build = !process_variable(STATE_VARIABLE);
  struct shared_state *opened = map_shared_state(first_build);
  if (!opened) return NULL;
  note_origin(argv, first_build);
  if (first_build) opened->variants.available = available;
  opened->counts.mode_switches += !first_build;
  opened->clock_was_read = false;
  opened->variants.current = opened->variants.wanted = current;
  return opened;
}

/* Sets the descriptor flags of what the next build must inherit. */
static void set_inherited_flags(long flags) {
  for (size_t i = 0; i < COUNT_OF(engine->descriptors); i++)
    SYS(fcntl, engine->descriptors[i], F_SETFD, flags);
  SYS(fcntl, origin.shared_state, F_SETFD, flags);
}

void variants_switch(void) {
  if (SYS(getpid, 0) != origin.pid) SYS(exit_group, 0);
  struct variants_state *variants = &shared->variants;
  const char *path = origin.paths[variants->wanted];
  if (SYS(access, path, X_OK) != 0) {
    variants->available &= ~(1U << variants->wanted);
    variants->wanted = variants->current;
    return;
  }
  for (int fd = 0; fd < WATCHED_DESCRIPTORS; fd++)
    if (!(origin.open_descriptors >> fd & 1)) SYS(fcntl, fd, F_SETFD, FD_CLOEXEC);
  set_inherited_flags(0);
  SYS(fchdir, origin.folder);
  SYS(rt_sigprocmask, SIG_SETMASK, &origin.signal_mask, NULL, sizeof origin.signal_mask);
  long error = SYS(execve, path, origin.argv, origin.environment);
  sys_fatal("cannot execute %s (error %ld); was it changed during the campaign?", path, -error);
}
