#include "engines/afl/client.h"

#include "engines/afl/descriptors.h"
#include "engines/afl/variables.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/files.h"
#include "util/shared_memory.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <unistd.h>

enum { MAP_BYTES = 8 << 20 };

/* Bits of the server's greeting: those that mark it as one, those that hold the size of its map,
 * less one, and its offer to take inputs from shared memory. */
#define HELLO_MARK 0x80000001U
#define HELLO_MAP_SIZE 0x00fffffeU
#define HELLO_SHARED_INPUT 0x01000000U

struct afl_input {
  uint32_t size;
  unsigned char bytes[];
};

static void prepare(const void *context) {
  const struct afl_client *client = context;
  const struct invocation *invocation = client->invocation;
  /* With many jobs, the pipes may have one another's numbers. */
  int status = fcntl(client->status[1], F_DUPFD_CLOEXEC, AFL_STATUS_FD + 1);
  dup2(fcntl(client->control[0], F_DUPFD_CLOEXEC, AFL_STATUS_FD + 1), AFL_CONTROL_FD);
  dup2(status, AFL_STATUS_FD);
  if (client->prepare) {
    client->prepare(client->context);
  } else {
    afl_set_sanitizer_options();
    environment_append("RETTOKEN_OPTIONS", "executor=auto");
  }
  environment_append("RETTOKEN_OPTIONS", "protocol=old:dictionary=0");
  if (client->stats) environment_append("RETTOKEN_OPTIONS", format("stats=\"%s\"", client->stats));
  if (invocation->fixed_file && !strchr(client->input, '"'))
    environment_append("RETTOKEN_OPTIONS", format("input=\"%s\"", client->input));
  if (client->shared)
    set_variable("__AFL_SHM_FUZZ_ID", format("%d", client->memory));
  else
    environment_append("RETTOKEN_OPTIONS", "shared_input=0");
  set_variable("__AFL_SHM_ID", format("%d", client->map));
  if (!getenv("LD_BIND_LAZY")) set_variable("LD_BIND_NOW", "1");
  if (invocation->preload) set_variable("LD_PRELOAD", invocation->preload);
}

bool afl_client_open(struct afl_client *client) {
  const struct invocation *invocation = client->invocation;
  /* The fork server knows its input by the name that afl-fuzz gives it. */
  const char *name =
      invocation->extension ? format(".cur_input.%s", invocation->extension) : ".cur_input";
  client->input = invocation->fixed_file
                      ?: client->folder ? path_in(client->folder, name)
                                        : scratch_path(name);
  return (client->counters = shared_memory_make(MAP_BYTES, &client->map));
}

bool afl_client_share_inputs(struct afl_client *client, size_t room) {
  if (client->shared) shmdt(client->shared);
  client->room = room;
  return (client->shared = shared_memory_make(sizeof *client->shared + room, &client->memory));
}

void afl_client_launch(struct afl_client *client) {
  const struct invocation *invocation = client->invocation;
  if (file_copy(client->sample, client->input) != 0) file_write(client->input, "");
  if (!invocation_names_input(invocation) && !invocation->fixed_file)
    client->on_stdin = open(client->input, O_RDWR | O_CLOEXEC);
  if (client->on_stdin < 0 || pipe2(client->control, O_CLOEXEC) || pipe2(client->status, O_CLOEXEC))
    fail(STATUS_FAILED, "cannot start a fork server: %s", strerror(errno));
  int errors = client->errors ? file_create(client->errors) : 0;
  struct arguments words = invocation_words_for(invocation, client->input);
  client->server = child_start(&(struct launch){.words = words.items,
                                                .path = invocation->path,
                                                .directory = invocation->directory,
                                                .input = client->on_stdin,
                                                .errors = errors,
                                                .prepare = prepare,
                                                .context = client});
  free((void *)words.items);
  if (errors) close(errors);
  /* The other end of the control pipe stays open, so that a request never raises SIGPIPE. */
  close(client->status[1]);
  client->run = 0;
  client->killed = false;
}

static void send_word(const struct afl_client *client, uint32_t word) {
  if (write(client->control[1], &word, sizeof word) != sizeof word)
    fail(STATUS_FAILED, "cannot write to the fork server: %s", strerror(errno));
}

bool afl_client_greet(struct afl_client *client) {
  uint32_t hello;
  if (read(client->status[0], &hello, sizeof hello) != sizeof hello) return false;
  client->used = ((hello & HELLO_MAP_SIZE) >> 1) + 1;
  client->sharing = client->shared && (hello & HELLO_SHARED_INPUT);
  if (client->sharing) send_word(client, HELLO_MARK | HELLO_SHARED_INPUT);
  return true;
}

/* These two return an errno value, or 0. */
static int load_shared(const struct afl_client *client, int file) {
  size_t size = 0;
  ssize_t got = 1;
  while (size < client->room &&
         (got = read(file, client->shared->bytes + size, client->room - size)) > 0)
    size += got;
  if (got > 0) got = read(file, &(char){0}, 1);
  client->shared->size = size;
  return got < 0 ? errno : got ? EFBIG : 0;
}

static int load_stream(const struct afl_client *client, int file) {
  ssize_t sent = ftruncate(client->on_stdin, 0) || lseek(client->on_stdin, 0, SEEK_SET) ? -1 : 1;
  while (sent > 0) sent = sendfile(client->on_stdin, file, NULL, INT_MAX);
  return sent || lseek(client->on_stdin, 0, SEEK_SET) ? errno : 0;
}

static int load(const struct afl_client *client) {
  if (!client->sharing && !client->on_stdin) return file_copy(client->sample, client->input);
  int file = open(client->sample, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return errno;
  int error = client->sharing ? load_shared(client, file) : load_stream(client, file);
  close(file);
  return error;
}

int afl_client_request(struct afl_client *client) {
  int error = load(client);
  if (error) return error;
  memset(client->counters, 0, client->used);
  send_word(client, client->killed);
  client->killed = false;
  return 0;
}

/* For each run the server sends a pid and a status. The next pid may come with that status. */
enum afl_answer afl_client_collect(struct afl_client *client, int *status) {
  int words[3] = {client->run}, known = client->run != 0;
  ssize_t size = read(client->status[0], words + known, sizeof words - known * sizeof *words);
  if (size < (ssize_t)sizeof *words || words[0] <= 0) return AFL_SERVER_GONE;
  bool ended = known + size / sizeof *words > 1;
  client->run = words[ended ? 2 : 0];
  if (ended) *status = words[1];
  return ended ? AFL_RUN_ENDED : AFL_RUN_GOES_ON;
}

void afl_client_kill_run(struct afl_client *client) {
  if (client->run > 0) kill(client->run, SIGKILL);
  client->killed = true;
}

static bool await_answer(const struct afl_client *client) {
  struct pollfd watched[2] = {{.fd = client->status[0], .events = POLLIN}};
  uint64_t deadline = clock_now() + AFL_ANSWER_MS;
  while (!watched->revents && clock_now() < deadline)
    child_quit_on(child_wait(watched, 1, deadline));
  return watched->revents;
}

bool afl_client_start(struct afl_client *client) {
  afl_client_launch(client);
  return await_answer(client) && afl_client_greet(client);
}

bool afl_client_run(struct afl_client *client, int *status) {
  enum afl_answer answer = afl_client_request(client) ? AFL_SERVER_GONE : AFL_RUN_GOES_ON;
  while (answer == AFL_RUN_GOES_ON)
    answer = await_answer(client) ? afl_client_collect(client, status) : AFL_SERVER_GONE;
  return answer == AFL_RUN_ENDED;
}

void afl_client_stop(struct afl_client *client, bool well) {
  close(client->control[1]);
  uint64_t deadline = clock_now() + (well ? AFL_ANSWER_MS : 0);
  bool ended = false;
  for (int status; clock_now() < deadline && !(ended = child_ended(client->server, &status));)
    child_quit_on(child_wait(&(struct pollfd){0}, 0, deadline));
  if (!ended) child_kill(client->server);
  close(client->control[0]);
  close(client->status[0]);
  if (client->on_stdin) close(client->on_stdin);
  client->server = client->on_stdin = 0;
}
