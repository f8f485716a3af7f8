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

static bool is_cmplog;

bool afl_is_cmplog(void) { return is_cmplog; }

struct range afl_attach_cmplog(void) {
  /* A SAND build inherits the variable. */
  is_cmplog = process_variable("__AFL_CMPLOG_SHM_ID") && !process_variable("AFL_LLVM_ONLY_FSRV");
  if (!is_cmplog) return (struct range){0, 0};
  struct range log = attach("__AFL_CMPLOG_SHM_ID", "__AFL_CMPLOG_SHM_FD");
  if (!log.start)
    sys_fatal("cannot attach the fuzzer's log of comparisons; has the fuzzer that set these "
              "variables ended, or is its limit on memory (-m) too low?");
  return log;
}

struct range afl_attach_map(void) {
  /* afl-fuzz sets this for SAND builds, to keep them out of its map. */
  if (!process_variable("AFL_LLVM_ONLY_FSRV")) {
    struct range segment = attach("__AFL_SHM_ID", "__AFL_SHM_FD");
    if (!is_cmplog) afl_futex_find(segment); /* the word is the main server's */
    return segment;
  }
  own_map = sys_map(OWN_MAP_SIZE, true);
  return (struct range){(uintptr_t)own_map, (uintptr_t)own_map + OWN_MAP_SIZE};
}

/* Nothing tells the main server that a cmplog server writes the same input file, and to look at the
 * file before each run would cost it its shortcuts. So the two share this flag. It lies past the
 * end of the shared input, in the rest of its last page. */
static bool *cmplog_ran_last;

struct range afl_attach_input(void) {
  struct range input = attach("__AFL_SHM_FUZZ_ID", "__AFL_SHM_FUZZ_FD");
  if (input.end % PAGE_BYTES && !own_map)
    cmplog_ran_last = (bool *)align_up(input.end, PAGE_BYTES) - 1;
  return input;
}

bool afl_shares_input_file(void) {
  return own_map || is_cmplog || (cmplog_ran_last && *cmplog_ran_last);
}

void afl_note_run(void) {
  if (cmplog_ran_last && UNLIKELY(*cmplog_ran_last != is_cmplog)) *cmplog_ran_last = is_cmplog;
}

void afl_clear_own_map(void) {
  if (UNLIKELY(own_map)) memset(own_map, 0, OWN_MAP_SIZE);
}
