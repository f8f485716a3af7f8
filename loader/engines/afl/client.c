#include "engines/afl/client.h"

#include "engines/afl/descriptors.h"
#include "engines/afl/variables.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

enum { MAP_BYTES = 8 << 20 };

/* The bits of the server's greeting that hold the size of its map, less one. */
enum { HELLO_MAP_SIZE = 0x00fffffe };

static void prepare(const void *context) {
  const struct afl_client *client = context;
  dup2(client->control[0], AFL_CONTROL_FD);
  dup2(client->status[1], AFL_STATUS_FD);
  afl_set_sanitizer_options();
  environment_append(
      "RETTOKEN_OPTIONS",
      format("executor=auto:protocol=old:shared_input=0:dictionary=0:stats=\"%s\"", client->stats));
  set_variable("__AFL_SHM_ID", format("%d", client->map));
  set_variable("LD_BIND_NOW", "1");
  if (client->invocation->preload) set_variable("LD_PRELOAD", client->invocation->preload);
}

/* The map is marked for removal at once, so it goes when we do. */
bool afl_client_open(struct afl_client *client) {
  /* The fork server knows its input by the name that afl-fuzz gives it. */
  client->input = scratch_path(".cur_input");
  if ((client->map = shmget(IPC_PRIVATE, MAP_BYTES, IPC_CREAT | 0600)) < 0) return false;
  client->counters = shmat(client->map, NULL, 0);
  shmctl(client->map, IPC_RMID, NULL);
  return (intptr_t)client->counters != -1;
}

static void start(struct afl_client *client) {
  const struct invocation *invocation = client->invocation;
  file_copy(client->sample, client->input);
  if (!invocation_names_input(invocation))
    client->on_stdin = open(client->input, O_RDONLY | O_CLOEXEC);
  if (client->on_stdin < 0 || pipe2(client->control, O_CLOEXEC) || pipe2(client->status, O_CLOEXEC))
    fail(STATUS_FAILED, "cannot start a trial: %s", strerror(errno));
  int errors = file_create(client->errors);
  struct arguments words = invocation_words_for(invocation, client->input);
  client->server = child_start(&(struct launch){.words = words.items,
                                                .path = invocation->path,
                                                .input = client->on_stdin,
                                                .errors = errors,
                                                .prepare = prepare,
                                                .context = client});
  close(errors);
  /* The other end of the control pipe stays open, so that a request never raises SIGPIPE. */
  close(client->status[1]);
}

/* Returns false if the server has ended, or takes too long. */
static bool receive(const struct afl_client *client, int *word) {
  struct pollfd watched[2] = {{.fd = client->status[0], .events = POLLIN}};
  uint64_t deadline = clock_now() + AFL_ANSWER_MS;
  while (!watched->revents && clock_now() < deadline)
    child_quit_on(child_wait(watched, 1, deadline));
  return watched->revents && read(client->status[0], word, sizeof *word) == sizeof *word;
}

bool afl_client_start(struct afl_client *client) {
  start(client);
  int hello = 0;
  bool greeted = receive(client, &hello);
  client->used = ((hello & HELLO_MAP_SIZE) >> 1) + 1;
  return greeted;
}

bool afl_client_run(const struct afl_client *client, int *status) {
  if (client->on_stdin)
    lseek(client->on_stdin, 0, SEEK_SET);
  else
    file_copy(client->sample, client->input);
  memset(client->counters, 0, client->used);
  int request = 0, pid;
  return write(client->control[1], &request, sizeof request) == sizeof request &&
         receive(client, &pid) && receive(client, status);
}

void afl_client_stop(const struct afl_client *client, bool well) {
  close(client->control[1]);
  uint64_t deadline = clock_now() + (well ? AFL_ANSWER_MS : 0);
  for (int status; clock_now() < deadline;) {
    if (child_ended(client->server, &status)) return;
    child_quit_on(child_wait(&(struct pollfd){0}, 0, deadline));
  }
  child_kill(client->server);
}
