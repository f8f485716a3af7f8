#include "server/protocol.h"

#include "base/options.h"
#include "base/process.h"
#include "base/text.h"
#include "base/zone.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>

#define OLD_HELLO 0x80000001U
#define OLD_MAP_SIZE 0x40000000U
#define OLD_SHARED_INPUT 0x01000000U
#define OLD_DICTIONARY 0x10000000U
#define OLD_LARGEST_MAP ((size_t)8 << 20)
#define NEW_HELLO 0x41464c01U
#define NEW_MAP_SIZE 0x1U
#define NEW_SHARED_INPUT 0x2U
#define NEW_DICTIONARY 0x800U

/* A fuzzer that does not know our hello answers it with its first request. */
static bool *early_request;

/* Under SAND the fuzzer's map belongs to the main build, but audits and suspects still need
 * coverage. It goes to this map, which the fuzzer does not know. */
static void *own_map;
enum { OWN_MAP_SIZE = 64 << 10, SMALLEST_MAP = 64 };

bool protocol_is_sand(void) { return own_map != NULL; }

struct range protocol_attach_map(void) {
  /* afl-fuzz sets this for SAND builds, to keep them out of its map. */
  if (!process_variable("AFL_LLVM_ONLY_FSRV"))
    return protocol_attach("__AFL_SHM_ID", "__AFL_SHM_FD");
  own_map = sys_map(OWN_MAP_SIZE, true);
  return (struct range){(uintptr_t)own_map, (uintptr_t)own_map + OWN_MAP_SIZE};
}

bool protocol_is_offered(void) {
  return process.fuzzed && SYS(fcntl, CONTROL_FD, F_GETFD) >= 0 &&
         SYS(fcntl, STATUS_FD, F_GETFD) >= 0;
}

static bool receive(uint32_t *word) {
  long size;
  while ((size = SYS(read, CONTROL_FD, word, sizeof *word)) == -EINTR) continue;
  return size == sizeof *word;
}

void protocol_send(int word) {
  if (!sys_write_all(STATUS_FD, &word, sizeof word)) SYS(exit_group, 0);
}

/* Takes the fuzzer's reply if it has the bits of `expected`. */
static bool receive_reply(uint32_t expected, uint32_t *reply) {
  if (!receive(reply)) SYS(exit_group, 0);
  if ((*reply & expected) == expected) return true;
  if ((early_request = sys_map(sizeof *early_request, true))) *early_request = true;
  return false;
}

static void send_dictionary(struct range words) {
  protocol_send((int)(words.end - words.start));
  if (!sys_write_all(STATUS_FD, (const void *)words.start, words.end - words.start))
    SYS(exit_group, 0);
}

static bool greet_old(size_t map_size, bool shared_input, struct range words) {
  uint32_t size = lesser(map_size, OLD_LARGEST_MAP), reply = 0;
  uint32_t offers = (shared_input ? OLD_SHARED_INPUT : 0) | (words.start ? OLD_DICTIONARY : 0);
  protocol_send((int)(OLD_HELLO | OLD_MAP_SIZE | (size - 1) << 1 | offers));
  if (!offers || !receive_reply(OLD_HELLO, &reply)) return false;
  if (reply & offers & OLD_DICTIONARY) send_dictionary(words);
  return reply & offers & OLD_SHARED_INPUT;
}

static bool greet_new(size_t map_size, bool shared_input, struct range words) {
  uint32_t reply;
  protocol_send(NEW_HELLO);
  if (!receive_reply(~NEW_HELLO, &reply)) return false;
  protocol_send(NEW_MAP_SIZE | (shared_input ? NEW_SHARED_INPUT : 0) |
                (words.start ? NEW_DICTIONARY : 0));
  protocol_send((int)map_size);
  if (words.start) send_dictionary(words);
  protocol_send(NEW_HELLO);
  return shared_input;
}

/* The fuzzer never speaks first, and AFL++ 4.04c takes the new hello for one without a map size.
 * Every version takes the old hello, so the new one goes only to those known to be new. */
static bool greet(size_t map_size, bool wants_shared_input, struct range dictionary) {
  unsigned protocol = options.protocol;
  if (protocol == PROTOCOL_AUTO)
    protocol = process_variable("__AFL_SHM_FUZZ_MAP_SIZE") ||
                       process_variable("AFL_CHILD_SYNC_SHM") || map_size > OLD_LARGEST_MAP
                   ? PROTOCOL_NEW
                   : PROTOCOL_OLD;
  if (protocol == PROTOCOL_NEW) return greet_new(map_size, wants_shared_input, dictionary);
  if (protocol == PROTOCOL_OLD) return greet_old(map_size, wants_shared_input, dictionary);
  protocol_send(0);
  return false;
}

/* Under SAND, inputs come the way that the main build has asked for, whatever we ask. Only the
 * first request shows which that is: shared memory that is not in use stays empty. */
static bool inputs_come_shared(void) {
  struct range memory = protocol_attach("__AFL_SHM_FUZZ_ID", "__AFL_SHM_FUZZ_FD");
  if (!memory.start) return false;
  struct pollfd request = {.fd = CONTROL_FD, .events = POLLIN};
  while (SYS(poll, &request, 1, -1) == -EINTR) continue;
  uint32_t input_size = *(const uint32_t *)memory.start;
  sys_unmap((const void *)memory.start, memory.end - memory.start);
  return input_size > 0;
}

bool protocol_greet(size_t map_size, bool wants_shared_input, struct range dictionary) {
  if (!protocol_is_sand()) return greet(map_size, wants_shared_input, dictionary);
  greet(SMALLEST_MAP, false, (struct range){0, 0});
  bool shared = inputs_come_shared();
  if (shared && !wants_shared_input)
    sys_fatal("the main build takes its inputs from shared memory, so the build of -w must too; "
              "remove shared_input=0 from RETTOKEN_OPTIONS, or name the input file with input=");
  return shared;
}

enum request protocol_await_request(void) {
  uint32_t was_killed;
  if (UNLIKELY(early_request) && *early_request) {
    *early_request = false;
    return REQUEST_RUN;
  }
  if (!receive(&was_killed)) return REQUEST_NONE;
  if (UNLIKELY(own_map)) memset(own_map, 0, OWN_MAP_SIZE);
  return was_killed ? REQUEST_RUN_AFTER_KILL : REQUEST_RUN;
}

bool protocol_fuzzer_gone(int patience) {
  struct pollfd status = {.fd = STATUS_FD};
  return SYS(poll, &status, 1, patience) > 0;
}

long protocol_number_in(const char *text) {
  long number = 0;
  for (const char *digit = text; *digit; digit++) {
    if (*digit < '0' || *digit > '9' || number > INT32_MAX) return -1;
    number = number * 10 + (*digit - '0');
  }
  return *text ? number : -1;
}

static struct range attach_file(long fd) {
  struct stat file;
  if (fd < 0 || SYS(fstat, fd, &file) != 0) return (struct range){0, 0};
  long start = zone_map_file(ZONE_FUZZER, fd, file.st_size);
  return sys_failed(start) ? (struct range){0, 0} : (struct range){start, start + file.st_size};
}

struct range protocol_attach(const char *variable, const char *descriptor_variable) {
  const char *name = process_variable(variable),
             *descriptor = process_variable(descriptor_variable);
  struct range memory = attach_file(descriptor ? protocol_number_in(descriptor) : -1);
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
  long id = protocol_number_in(name);
  long start = SYS(shmctl, id, IPC_STAT, &segment) == 0
                   ? zone_map_segment(ZONE_FUZZER, id, segment.shm_segsz)
                   : -EINVAL;
  return sys_failed(start) ? memory : (struct range){start, start + segment.shm_segsz};
}
