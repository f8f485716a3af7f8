/* What the runtime asks of a fuzzing engine. The folders in engines/ implement it, and no other
 * file knows an engine's protocol, variables or descriptors. */
#ifndef RETTOKEN_BASE_ENGINE_H
#define RETTOKEN_BASE_ENGINE_H

#include "common/range.h"

/* A fuzzer's request for one run. */
enum run_request {
  REQUEST_RUN,
  REQUEST_RUN_AFTER_KILL, /* it has killed the pid of the last run, for a timeout */
  REQUEST_NONE,           /* it has gone */
};

/* What the fork server can do, for the handshake. */
struct offer {
  size_t map_size;
  bool shared_input;       /* it can take inputs from `attach_input` */
  struct range dictionary; /* each word after one byte with its length; it may be empty */
};

/* How the conversation with the fuzzer stands. It lies in memory that the server's processes share,
 * and only the engine changes it. */
struct conversation {
  bool keeps_pid; /* the fuzzer can only go on with the last run's pid, not take another early */
  bool knows_pid; /* it has that of the next run already */
};

/* The memory in which a fuzzer passes inputs. */
struct input_buffer {
  uint32_t size;
  uint8_t bytes[];
};

struct comparison_listener;

struct engine {
  /* These run before libc is initialised, and must not allocate. */
  bool (*has_started_us)(void);
  /* Whether it waits for a fork server in this process, rather than for a single run. */
  bool (*wants_server)(void);
  /* The folder of this instance of the fuzzer, or NULL. */
  const char *(*instance_folder)(void);

  /* Whether a file's name, without its folder, is one that the fuzzer puts for @@. */
  bool (*is_input_name)(const char *name);
  /* Whether another fork server may have written the input file since this one's last run. */
  bool (*shares_input_file)(void);

  /* Each maps memory of the fuzzer's. The range is empty if there is none. */
  struct range (*attach_map)(void);
  struct range (*attach_input)(void); /* a struct input_buffer */
  /* Maps its log of comparisons, and returns what writes there; or NULL if it wants none. A server
   * with a log is a second one, beside that which runs most inputs. */
  const struct comparison_listener *(*attach_comparison_log)(void);

  /* Shakes hands. Returns whether inputs will come in the input buffer, and nowhere else. */
  bool (*greet)(struct conversation *, struct offer offer);
  /* Each run is these three steps. The process ends if it sends to a fuzzer that has gone. */
  enum run_request (*await_request)(struct conversation *);
  /* The fuzzer kills that pid at a timeout. Nothing is sent if it knows the pid. */
  void (*send_pid)(struct conversation *, int pid);
  /* With `next_pid`, unless that is 0, the fuzzer may not have to wait for the second step. */
  void (*send_status)(struct conversation *, int wait_status, int next_pid);

  /* Those that the protocol uses, by rising number. Higher ones are out of the program's way. */
  int descriptors[2];
  /* The one among them on which `poll` reports an error once the fuzzer has gone. */
  int lifeline;

  /* For messages: the setting with which the fuzzer starts the program anew for each input. */
  const char *no_server_setting;
};

/* The engine that runs this process; NULL if none does. */
extern const struct engine *engine;

/* Asks each engine in turn. engines/list.c defines it. */
const struct engine *engine_find(void);

#endif
