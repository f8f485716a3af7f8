// tracers lbr|bts STEPS
// Plays the processor and the kernel: turns recorded branches into rings, has the runtime's decoder
// drain them, and compares. Variables set the conditions. It prints the decoder's counts, and:
//   recorded   the branches that the decoder should give
//   wrong      drains that gave other branches than were written
//   unnoticed  those of them in which the decoder counted no trouble
//   dropped    records (lbr) or branches (bts) that found no room
#include "common/perf/bts.h"
#include "common/perf/lbr.h"
#include "step.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 1 << 20, RING_BYTES = 16 << 10, AUX_BYTES = 64 << 10, FILLER = 1 };
#define KERNEL 0xffffffff81000000

static struct step steps[MOST_STEPS];
static struct branch written[MOST_STEPS], decoded[MOST_STEPS];
static size_t step_count, written_count, compared, decoded_count;
static unsigned long wrong, unnoticed, dropped, unreported;

static struct {
  struct perf_event_mmap_page control;
  uint8_t records[RING_BYTES];
} memory;
static uint8_t aux_bytes[AUX_BYTES] __attribute__((aligned(8)));
static struct ring records, aux;
static struct trace_counts counts;

static unsigned setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }
static bool chance(unsigned one_in) { return one_in && random() % one_in == 0; }

static bool is_traced(uintptr_t address) { return address > FILLER && address < KERNEL; }

static void take(uintptr_t source, uintptr_t target) {
  assert(decoded_count < MOST_STEPS);
  decoded[decoded_count++] = (struct branch){source, target, 0};
}

static const struct sink sink = {is_traced, take, &counts};

static void note_written(struct step step) {
  if (is_traced(step.source) && is_traced(step.target))
    written[written_count++] = (struct branch){step.source, step.target, 0};
}

// After a drain, which should have given the written branches up to `end`.
static void compare(size_t end) {
  static unsigned long trouble_before;
  unsigned long trouble = counts.ambiguous + counts.gaps + counts.switches + counts.throttled;
  bool right = decoded_count == end - compared &&
               memcmp(decoded, written + compared, decoded_count * sizeof *decoded) == 0;
  wrong += !right;
  unnoticed += !right && trouble == trouble_before;
  trouble_before = trouble;
  compared = end;
  decoded_count = 0;
}

static void put(const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    memory.records[memory.control.data_head++ % RING_BYTES] = ((const uint8_t *)data)[i];
}

static bool emit(uint32_t type, uint16_t misc, const void *body, size_t size) {
  struct perf_event_header header = {type, misc, sizeof header + size};
  struct lost_record lost = {{PERF_RECORD_LOST, 0, sizeof lost}, 1, unreported};
  size_t room = RING_BYTES - 1 - (memory.control.data_head - memory.control.data_tail);
  if (header.size + (unreported ? sizeof lost : 0) > room) {
    unreported++;
    return false;
  }
  if (unreported) put(&lost, sizeof lost);
  unreported = 0;
  put(&header, sizeof header);
  put(body, size);
  return true;
}

// DEPTH and SKID as the runtime takes them; LATE is the real skid's bound. With TOP the registers
// form a ring, with CYCLES they hold times, and with EXACT only recorded branches are events.
// STALLS, SWITCHES and THROTTLES are one in so many samples.
static void play_lbr(void) {
  unsigned depth = setting("DEPTH"), period = lbr_period(depth, setting("SKID"));
  unsigned late = setting("LATE"), exact = setting("EXACT"), cycles = setting("CYCLES");
  unsigned stalled = 0, blind = 0;
  struct lbr lbr = {.depth = depth};
  struct lbr_sample now = {0};
  uint64_t overflow = period, interrupt = period, taken = 0;
  size_t delivered = 0;
  for (size_t i = 0; i < step_count + depth + late; i++) {
    bool filling = i >= step_count;
    struct step step = filling ? (struct step){FILLER, FILLER, TAKEN} : steps[i];
    if (step.kind == TAKEN) {
      memmove(now.stack + 1, now.stack, (depth - 1) * sizeof *now.stack);
      now.stack[0] = (struct branch){step.source, step.target, cycles ? random() % 4 << 4 : 0};
      now.size += now.size < depth;
      taken++;
      note_written(step);
    }
    if (blind && !filling && blind--) continue;
    if ((exact && step.kind != TAKEN) || ++now.events < interrupt) continue;

    // The kernel shortens the next period by the skid, so the next sample may come early.
    do overflow += period;
    while (overflow <= now.events);
    interrupt = overflow + random() % (late + 1);
    now.top = setting("TOP") ? taken % depth : 0;
    size_t size = 3 * sizeof(uint64_t) + now.size * sizeof *now.stack;
    if (!emit(PERF_RECORD_SAMPLE, 0, &now.events, size))
      dropped++;
    else if (now.size)
      delivered = written_count;
    if (stalled && i + 100 < step_count && stalled--) continue;
    lbr_drain(&lbr, &records, &sink);
    compare(delivered);

    if (i + 100 >= step_count) continue;
    if (chance(setting("STALLS"))) stalled = random() % 60;
    if (chance(setting("THROTTLES"))) {
      emit(PERF_RECORD_THROTTLE, 0, (uint64_t[3]){0}, 3 * sizeof(uint64_t));
      blind = random() % 80;
    }
    if (chance(setting("SWITCHES"))) {
      emit(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, NULL, 0);
      emit(PERF_RECORD_SWITCH, 0, NULL, 0);
      now.size = 0;
    }
  }
  assert(compared == written_count);
}

static uint64_t aux_written;

static void publish(uint64_t flags) {
  uint64_t head = memory.control.aux_head;
  if (head != aux_written || flags)
    emit(PERF_RECORD_AUX, 0, (uint64_t[]){head, aux_written - head, flags}, 3 * sizeof(uint64_t));
  memory.control.aux_head = aux_written;
}

// The ring is made of chunks. The driver leaves the end of each unused, and zeroes it.
static bool store(struct step step) {
  enum { CHUNK = AUX_BYTES / 2, SIZE = sizeof(struct branch) };
  size_t at = aux_written % AUX_BYTES, left = CHUNK - at % CHUNK, skip = 0;
  if (left < SIZE || (left < 4000 && chance(100)))
    skip = left + (at < CHUNK ? SIZE - CHUNK % SIZE : 0);
  if (aux_written + skip + SIZE - memory.control.aux_tail >= AUX_BYTES) return false;
  memset(aux_bytes + at, 0, skip);
  aux_written += skip;
  memcpy(aux_bytes + aux_written % AUX_BYTES, &(struct branch){step.source, step.target, 0}, SIZE);
  aux_written += SIZE;
  note_written(step);
  return true;
}

// STALLS is one in so many drains. With SILENT a full ring stops the event without a record.
static void play_bts(void) {
  bool stopped = false;
  size_t next_drain = 0;
  for (size_t i = 0; i < step_count; i++) {
    if (steps[i].kind != UNTAKEN) {
      if (!stopped && chance(500)) store((struct step){KERNEL, steps[i].source, 0});
      if (!stopped && (stopped = !store(steps[i])))
        publish(setting("SILENT") ? 0 : PERF_AUX_FLAG_TRUNCATED);
      dropped += stopped;
    }
    if (i < next_drain && i + 1 < step_count) continue;
    publish(0);
    if (bts_drain(&records, &aux, &sink)) stopped = false;
    assert(!stopped);
    compare(written_count);
    next_drain = i + (chance(setting("STALLS")) ? 8000 : random() % 1000);
  }
}

int main(int argc, char **argv) {
  FILE *file = argc == 3 ? fopen(argv[2], "r") : NULL;
  assert(file);
  step_count = fread(steps, sizeof *steps, MOST_STEPS, file);
  srandom(setting("SEED"));
  memory.control.data_offset = sizeof memory.control;
  memory.control.data_size = RING_BYTES;
  memory.control.aux_size = AUX_BYTES;
  records = ring_of_records(&memory.control);
  aux = ring_of_aux(&memory.control, aux_bytes);
  strcmp(argv[1], "lbr") == 0 ? play_lbr() : play_bts();
#define COUNT(name) printf(#name " %lu\n", counts.name);
  TRACE_COUNTS(COUNT)
  printf("recorded %zu\nwrong %lu\nunnoticed %lu\ndropped %lu\nlaps %llu\n", written_count, wrong,
         unnoticed, dropped,
         memory.control.aux_head / AUX_BYTES + memory.control.data_head / RING_BYTES);
}
