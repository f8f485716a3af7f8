/* The main function that `rettoken-gcc -fsanitize=fuzzer` links to a libFuzzer-style harness.
 *
 *   PROGRAM [TURNS]            under afl-fuzz; TURNS is how many inputs one process takes
 *   PROGRAM FILE|DIR...        runs each file once
 *   PROGRAM -FLAG=VALUE...     is libFuzzer
 *
 * Triage knows these frames by their names: see loader/findings/drivers.c.
 */
#include "harness.h"
#include "rettoken-abi.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));
void LLVMFuzzerCustomMutator(void) __attribute__((weak));
void LLVMFuzzerCustomCrossOver(void) __attribute__((weak));
extern uint8_t __start___libfuzzer_extra_counters[] __attribute__((weak));
extern uint8_t __stop___libfuzzer_extra_counters[] __attribute__((weak));

void harness_start(struct rettoken_harness *harness, int argc,
                   char **argv) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_harness_start");
void harness_ready(void) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_harness_ready");
void server_start(void) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_start");
int server_loop(unsigned turns) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_loop");
const uint8_t *server_input(void) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_input");
unsigned server_input_size(void) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_input_size");
void note_driver(void) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_driver");
void set_report_fd(void *fd) __asm__(RETTOKEN_ENTRY_PREFIX "__sanitizer_set_report_fd");

static int test(const uint8_t *data, size_t size);

struct rettoken_harness __rettoken_harness = {.test = test,
                                              .initialize = LLVMFuzzerInitialize,
                                              .custom_mutator = LLVMFuzzerCustomMutator,
                                              .custom_cross_over = LLVMFuzzerCustomCrossOver,
                                              .extra_counters = __start___libfuzzer_extra_counters,
                                              .extra_counters_end =
                                                  __stop___libfuzzer_extra_counters};

static int test(const uint8_t *data, size_t size) {
  note_driver();
  __rettoken_harness.is_testing = true;
  int result = LLVMFuzzerTestOneInput(data, size);
  __rettoken_harness.is_testing = false;
  return result;
}

/* For a harness's custom mutator, which only libFuzzer calls. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit) {
  return __rettoken_harness.mutate ? __rettoken_harness.mutate(data, size, limit) : size;
}

static const uint32_t unit __attribute__((section("rettoken_units"), used, retain)) =
    RETTOKEN_UNIT_DEFERRED | RETTOKEN_UNIT_LOOP | RETTOKEN_UNIT_INPUT | RETTOKEN_UNIT_REVEALS |
    RETTOKEN_UNIT_LIBFUZZER;

static __attribute__((noreturn)) void fail(const char *name) {
  fprintf(stderr, "rettoken: cannot read %s: %s\n", name, strerror(errno));
  exit(1);
}

/* The harness gets a block of exactly the input's size, so that it has redzones. */
static void run(const uint8_t *input, size_t size) {
  uint8_t *block = malloc(size); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
  if (!block) fail("the input");
  memcpy(block, input, size);
  test(block, size);
  free(block);
}

/* The bytes are good until the next call. */
static const uint8_t *read_stream(int fd, const char *name, size_t *length) {
  static uint8_t *buffer;
  static size_t capacity;
  size_t size = 0;
  for (ssize_t got = 1; got != 0;) {
    if (size == capacity && !(buffer = realloc(buffer, capacity = 2 * capacity + 4096))) fail(name);
    got = read(fd, buffer + size, capacity - size);
    if (got < 0 && errno != EINTR) fail(name);
    if (got > 0) size += got;
  }
  *length = size;
  return buffer;
}

enum { SHARED_INPUT = -1 };

/* Triage knows a bug by the names of its top frames. So that a replay has the same ones as the
 * fuzzer's run, an input from shared memory passes through here too. */
static void run_stream(int fd, const char *name) {
  size_t size = fd == SHARED_INPUT ? server_input_size() : 0;
  const uint8_t *input = fd == SHARED_INPUT ? server_input() : read_stream(fd, name, &size);
  run(input, size);
}

static int is_listed(const struct dirent *entry) {
  return entry->d_name[0] != '.' && entry->d_type != DT_DIR;
}

/* Someone who comes from Clang expects that command to fuzz. Scripts are not told. */
static void explain_replay(const char *folder, int count) {
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "rettoken: ran the %d files of %s once; to fuzz them, add -runs=-1\n", count,
            folder);
}

static void run_file(int folder, const char *path) {
  int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0) fail(path);
  if (S_ISDIR(status.st_mode)) {
    struct dirent **entries;
    int count = scandirat(folder, path, &entries, is_listed, alphasort);
    if (count < 0) fail(path);
    for (int i = 0; i < count; i++) {
      run_file(fd, entries[i]->d_name);
      free(entries[i]);
    }
    free((void *)entries);
    explain_replay(path, count);
  } else {
    run_stream(fd, path);
  }
  close(fd);
}

/* Flags are passed over: they may be meant for LLVMFuzzerInitialize. */
static bool names_input(const char *argument, unsigned *turns) {
  if (argument[0] == '-') return false;
  char *end;
  unsigned long number = strtoul(argument, &end, 10);
  if (!number || *end || access(argument, F_OK) == 0) return true;
  *turns = number < UINT_MAX ? number : UINT_MAX;
  return false;
}

/* ClusterFuzz reads reports from this file. */
static void redirect_reports(void) {
  const char *path = getenv("AFL_DRIVER_STDERR_DUPLICATE_FILENAME");
  int fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
  if (fd < 0 || fd == STDERR_FILENO) return;
  dup2(fd, STDERR_FILENO);
  close(fd);
}

/* Bit 0 of the mask stands for the standard output, bit 1 for errors. Reports still get out. */
static void discard_output(void) {
  const char *text = getenv("AFL_DRIVER_CLOSE_FD_MASK");
  long mask = text ? strtol(text, NULL, 10) : 0;
  int null = mask ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
  if (null < 0) return;
  long reports = mask & 2 ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
  if (reports >= 0) {
    set_report_fd((void *)reports);
    dup2(null, STDERR_FILENO);
  }
  if (mask & 1) dup2(null, STDOUT_FILENO);
  if (null > STDERR_FILENO) close(null);
}

int main(int argc, char **argv) {
  redirect_reports();
  discard_output();
  harness_start(&__rettoken_harness, argc, argv); /* It does not return if libFuzzer takes over. */
  /* For a harness whose set-up does not survive a fork. */
  if (getenv("AFL_DRIVER_DONT_DEFER")) server_start();
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  harness_ready();
  unsigned turns = UINT_MAX;
  char **files = argv + 1;
  int file_count = 0;
  for (int i = 1; i < argc; i++)
    if (names_input(argv[i], &turns)) files[file_count++] = argv[i];
  server_start();
  while (server_loop(turns) > 0) {
    if (server_input())
      run_stream(SHARED_INPUT, "the input");
    else if (file_count == 0)
      run_stream(STDIN_FILENO, "the standard input");
    else
      for (int i = 0; i < file_count; i++) run_file(AT_FDCWD, files[i]);
  }
  return 0;
}
