#include "common/perf/perf.h"

#include "common/perf/bts.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>

/* With BTS the branches go to the AUX ring, so this is enough for the ring of records. */
enum { SMALLEST_RING = 32 << 10 };

static struct perf_event_attr lbr_event(unsigned depth, const struct options *settings) {
  uint64_t indirect = PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_IND_JUMP;
  return (struct perf_event_attr){
      .type = settings->lbr_event ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE,
      .config = settings->lbr_event ?: PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
      .sample_period = lbr_period(depth, settings->lbr_skid),
      .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_BRANCH_STACK,
      .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_HW_INDEX |
                            PERF_SAMPLE_BRANCH_COND | (settings->lbr_indirect ? indirect : 0),
      .pinned = 1,
      .context_switch = 1,
  };
}

/* Writable, or the kernel would overwrite what has not been read. */
static long map(const struct perf *perf, size_t size, size_t offset) {
  return SYS(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, perf->fd, offset);
}

static struct perf_event_mmap_page *control_page(const struct perf *perf) {
  return (struct perf_event_mmap_page *)(perf->records.bytes - PAGE_BYTES);
}

static long map_records(struct perf *perf, size_t size) {
  long start = map(perf, PAGE_BYTES + size, 0);
  if (!sys_failed(start)) perf->records = ring_of_records((struct perf_event_mmap_page *)start);
  return start;
}

static long map_aux(struct perf *perf, size_t size) {
  struct perf_event_mmap_page *control = control_page(perf);
  control->aux_offset = PAGE_BYTES + perf->records.size;
  control->aux_size = size;
  long start = map(perf, size, control->aux_offset);
  if (!sys_failed(start)) perf->aux = ring_of_aux(control, (const void *)start);
  return start;
}

/* Rings are locked memory, of which a user has little; so a smaller one may have to do. */
static long map_up_to(struct perf *perf, long (*map_ring)(struct perf *, size_t), size_t wanted) {
  size_t size = SMALLEST_RING;
  while (2 * size <= wanted) size *= 2;
  for (;; size /= 2) {
    long start = map_ring(perf, size);
    if ((start != -EPERM && start != -ENOMEM) || size == SMALLEST_RING) return start;
  }
}

static void release(const struct perf *perf) {
  if (perf->aux.bytes) SYS(munmap, perf->aux.bytes, perf->aux.size);
  if (perf->records.bytes) SYS(munmap, control_page(perf), PAGE_BYTES + perf->records.size);
  SYS(close, perf->fd);
}

struct perf_failure perf_start(struct perf *perf, enum coverage_source source,
                               struct plan_hardware hardware, const struct options *settings,
                               int thread, const struct sink *sink) {
  bool is_lbr = source == COVERAGE_LBR;
  struct perf_event_attr event = is_lbr ? lbr_event(hardware.lbr_depth, settings)
                                        : (struct perf_event_attr){.type = hardware.bts_type};
  event.size = sizeof event;
  event.disabled = event.exclude_kernel = event.exclude_hv = event.remove_on_exec = 1;
  long result = SYS(perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (result < 0) return (struct perf_failure){"perf_event_open", (int)-result};
  *perf = (struct perf){.fd = (int)result, .lbr.depth = hardware.lbr_depth, .sink = sink};

  const char *call = "mmap";
  size_t wanted = (size_t)settings->trace_buffer_kb << 10;
  result = map_up_to(perf, map_records, is_lbr ? wanted : 0);
  if (!sys_failed(result) && !is_lbr) result = map_up_to(perf, map_aux, wanted);
  if (!sys_failed(result)) {
    call = "ioctl";
    result = SYS(ioctl, perf->fd, PERF_EVENT_IOC_ENABLE, 0);
  }
  if (!sys_failed(result)) return (struct perf_failure){NULL, 0};
  release(perf);
  return (struct perf_failure){call, (int)-result};
}

/* Returns true if the event has to be started again. */
static bool drain(struct perf *perf) {
  if (perf->aux.bytes) return bts_drain(&perf->records, &perf->aux, perf->sink);
  lbr_drain(&perf->lbr, &perf->records, perf->sink);
  return false;
}

/* The kernel wakes us each time that half a ring has been written. */
void perf_follow(struct perf *perf, int lifeline) {
  for (;;) {
    struct pollfd watched[] = {{.fd = perf->fd, .events = POLLIN}, {.fd = lifeline}};
    long ready = SYS(poll, watched, COUNT_OF(watched), -1);
    if (ready == -EINTR) continue;
    if (ready < 0 || watched[0].revents != POLLIN || watched[1].revents) return;
    if (!drain(perf)) continue;
    /* The driver can stop while the event still counts as enabled. */
    SYS(ioctl, perf->fd, PERF_EVENT_IOC_DISABLE, 0);
    SYS(ioctl, perf->fd, PERF_EVENT_IOC_ENABLE, 0);
  }
}

void perf_finish(struct perf *perf) {
  SYS(ioctl, perf->fd, PERF_EVENT_IOC_DISABLE, 0);
  drain(perf);
  release(perf);
}
