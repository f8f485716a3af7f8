#include "engines/afl/protocol.h"

#include "base/process.h"
#include "base/sys.h"
#include "common/options.h"
#include "engines/afl/cmplog.h"
#include "engines/afl/futex.h"
#include "engines/afl/memory.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

/* The hello of AFL++ before 4.20 is one word with these bits, and the map's size in between. */
#define OLD_HELLO 0x80000001U
#define OLD_MAP_SIZE 0x40000000U
#define OLD_SHARED_INPUT 0x01000000U
#define OLD_CMPLOG 0x02000000U /* under -c, AFL++ 4.04c wants it from both servers */
#define OLD_DICTIONARY 0x10000000U
#define OLD_LARGEST_MAP ((size_t)8 << 20)
/* The newer one is a series of words: the hello, these options, their values, the hello again. */
#define NEW_HELLO 0x41464c01U
#define NEW_MAP_SIZE 0x1U
#define NEW_SHARED_INPUT 0x2U
#define NEW_FUTEX 0x4U
#define NEW_DICTIONARY 0x800U

/* A fuzzer that does not know our hello answers it with its first request. */
static bool *early_request;

enum { SMALLEST_MAP = 64 };

static bool receive(uint32_t *word) {
  long size;
  while ((size = SYS(read, CONTROL_FD, word, sizeof *word)) == -EINTR) continue;
  return size == sizeof *word;
}

static void afl_send(int word) {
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
  afl_send((int)(words.end - words.start));
  if (!sys_write_all(STATUS_FD, (const void *)words.start, words.end - words.start))
    SYS(exit_group, 0);
}

static bool greet_old(size_t map_size, bool shared_input, struct range words) {
  uint32_t size = lesser(map_size, OLD_LARGEST_MAP), reply = 0;
  uint32_t offers = (shared_input ? OLD_SHARED_INPUT : 0) | (words.start ? OLD_DICTIONARY : 0);
  afl_send((int)(OLD_HELLO | OLD_CMPLOG | OLD_MAP_SIZE | (size - 1) << 1 | offers));
  if (!offers || !receive_reply(OLD_HELLO, &reply)) return false;
  if (reply & offers & OLD_DICTIONARY) send_dictionary(words);
  return reply & offers & OLD_SHARED_INPUT;
}

static bool greet_new(struct conversation *conversation, size_t map_size, bool shared_input,
                      struct range words) {
  uint32_t reply;
  afl_send(NEW_HELLO);
  if (!receive_reply(~NEW_HELLO, &reply)) return false;
  conversation->keeps_pid = afl_futex_is_usable(map_size);
  afl_send(NEW_MAP_SIZE | (shared_input ? NEW_SHARED_INPUT : 0) |
           (conversation->keeps_pid ? NEW_FUTEX : 0) | (words.start ? NEW_DICTIONARY : 0));
  afl_send((int)map_size);
  if (words.start) send_dictionary(words);
  afl_send(NEW_HELLO);
  return shared_input;
}

/* The fuzzer never speaks first, and AFL++ 4.04c takes the new hello for one without a map size.
 * Every version takes the old hello, so the new one goes only to those known to be new. */
static bool greet(struct conversation *conversation, size_t map_size, bool wants_shared_input,
                  struct range dictionary) {
  unsigned protocol = options.protocol;
  if (protocol == PROTOCOL_AUTO)
    protocol = process_variable("__AFL_SHM_FUZZ_MAP_SIZE") ||
                       process_variable("AFL_CHILD_SYNC_SHM") || map_size > OLD_LARGEST_MAP ||
                       afl_cmplog_needs_new_hello()
                   ? PROTOCOL_NEW
                   : PROTOCOL_OLD;
  if (protocol == PROTOCOL_NEW)
    return greet_new(conversation, map_size, wants_shared_input, dictionary);
  if (protocol == PROTOCOL_OLD) return greet_old(map_size, wants_shared_input, dictionary);
  afl_send(0);
  return false;
}

/* Under SAND, inputs come the way that the main build has asked for, whatever we ask. Only the
 * first request shows which that is: shared memory that is not in use stays empty. */
static bool inputs_come_shared(void) {
  struct range memory = afl_attach_input();
  if (!memory.start) return false;
  struct pollfd request = {.fd = CONTROL_FD, .events = POLLIN};
  while (SYS(poll, &request, 1, -1) == -EINTR) continue;
  uint32_t input_size = *(const uint32_t *)memory.start;
  sys_unmap((const void *)memory.start, memory.end - memory.start);
  return input_size > 0;
}

bool afl_greet(struct conversation *conversation, struct offer offer) {
  if (process_variable("AFL_NO_AUTODICT") || afl_is_cmplog())
    offer.dictionary = (struct range){0, 0};
  if (!afl_is_sand())
    return greet(conversation, offer.map_size, offer.shared_input, offer.dictionary);
  greet(conversation, SMALLEST_MAP, false, (struct range){0, 0});
  bool shared = inputs_come_shared();
  if (shared && !offer.shared_input)
    sys_fatal("the main build takes its inputs from shared memory, so the build of -w must too; "
              "remove shared_input=0 from RETTOKEN_OPTIONS, or name the input file with input=");
  return shared;
}

enum run_request afl_await_request(struct conversation *conversation) {
  if (conversation->keeps_pid && conversation->knows_pid) {
    if (afl_futex_await_request()) return REQUEST_RUN;
    conversation->knows_pid = false;
    afl_send(SIGKILL);
  }
  uint32_t was_killed;
  if (UNLIKELY(early_request) && *early_request) {
    *early_request = false;
    return REQUEST_RUN;
  }
  if (!receive(&was_killed)) return REQUEST_NONE;
  afl_clear_own_map();
  return was_killed ? REQUEST_RUN_AFTER_KILL : REQUEST_RUN;
}

void afl_send_pid(struct conversation *conversation, int pid) {
  if (!conversation->knows_pid) {
    if (conversation->keeps_pid) afl_futex_begin();
    afl_send(pid);
  }
  conversation->knows_pid = false;
}

/* AFL reads the pid right after it has written a request. If the pid is in the pipe by then, the
 * run costs two switches of process rather than four. */
void afl_send_status(struct conversation *conversation, int wait_status, int next_pid) {
  afl_note_run();
  conversation->knows_pid = next_pid;
  if (!conversation->keeps_pid) {
    int words[] = {wait_status, next_pid};
    if (!sys_write_all(STATUS_FD, words, next_pid ? sizeof words : sizeof *words))
      SYS(exit_group, 0);
  } else if (!next_pid || !afl_futex_end_well(wait_status)) {
    conversation->knows_pid = false;
    afl_send(wait_status);
    afl_futex_end_with_status();
  }
}
