#include "engines/afl/memory.h"

#include "base/process.h"
#include "base/zone.h"
#include "common/text.h"
#include "engines/afl/futex.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>

static struct range attach_file(long fd) {
  struct stat file;
  if (fd < 0 || SYS(fstat, fd, &file) != 0) return (struct range){0, 0};
  long start = zone_map_file(ZONE_FUZZER, fd, file.st_size);
  return sys_failed(start) ? (struct range){0, 0} : (struct range){start, start + file.st_size};
}

/* The memory is a descriptor, a POSIX name or a System V id, depending on the build of AFL. */
static struct range attach(const char *variable, const char *descriptor_variable) {
  const char *name = process_variable(variable),
             *descriptor = process_variable(descriptor_variable);
  struct range memory = attach_file(descriptor ? text_to_number(descriptor) : -1);
  if (memory.start || !name) return memory;
  if (name[0] == '/') {
    char buffer[300];
    struct text path = text_on(buffer, sizeof buffer);
    text_add(&path, "/dev/shm%s", name);
    long fd = SYS(open, buffer, O_RDWR | O_CLOEXEC);
    memory = attach_file(fd);
    SYS(close, fd);
    return memory;
  }
  struct shmid_ds segment;
  long id = text_to_number(name);
  long start = SYS(shmctl, id, IPC_STAT, &segment) == 0
                   ? zone_map_segment(ZONE_FUZZER, id, segment.shm_segsz)
                   : -EINVAL;
  return sys_failed(start) ? memory : (struct range){start, start + segment.shm_segsz};
}

/* Under SAND the fuzzer's map belongs to the main build, but audits and suspects still need
 * coverage. It goes to this map, which the fuzzer does not know. */
static void *own_map;
enum { OWN_MAP_SIZE = 64 << 10 };

bool afl_is_sand(void) { return own_map != NULL; }

struct range afl_attach_map(void) {
  /* afl-fuzz sets this for SAND builds, to keep them out of its map. */
  if (!process_variable("AFL_LLVM_ONLY_FSRV")) {
    struct range segment = attach("__AFL_SHM_ID", "__AFL_SHM_FD");
    afl_futex_find(segment);
    return segment;
  }
  own_map = sys_map(OWN_MAP_SIZE, true);
  return (struct range){(uintptr_t)own_map, (uintptr_t)own_map + OWN_MAP_SIZE};
}

struct range afl_attach_input(void) {
  return attach("__AFL_SHM_FUZZ_ID", "__AFL_SHM_FUZZ_FD");
}

void afl_clear_own_map(void) {
  if (UNLIKELY(own_map)) memset(own_map, 0, OWN_MAP_SIZE);
}
