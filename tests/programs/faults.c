// Reads a real ring: the kernel samples each page fault of this program, with its address.
#include "common/perf/ring.h"

#include <assert.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 3000, BATCH = 100, FLOOD = 1000 };

static struct ring ring;
static volatile char *pages;
static unsigned long touched, seen, lost;

static void touch(unsigned count) {
  while (count--) pages[touched++ * PAGE_BYTES] = 1;
}

// A sample has 24 bytes, so some go round the ring's end.
static void drain(void) {
  struct {
    struct perf_event_header header;
    uint64_t first, second; // the instruction and the address, or an id and the number lost
  } record;
  enum ring_result result;
  while ((result = ring_take(&ring, &record.header, sizeof record)) == RING_RECORD) {
    if (record.header.type == PERF_RECORD_LOST)
      lost += record.second;
    else if (record.second - (uintptr_t)pages < PAGES * PAGE_BYTES)
      assert(record.second == (uintptr_t)pages + (seen++ + lost) * PAGE_BYTES);
  }
  assert(result == RING_EMPTY);
}

int main(void) {
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_PAGE_FAULTS,
                                  .sample_period = 1,
                                  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR,
                                  .exclude_kernel = 1};
  int fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
  if (fd < 0) {
    perror("perf_event_open");
    return 77;
  }
  void *control = mmap(NULL, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  pages = mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  assert(control != MAP_FAILED && pages != MAP_FAILED);
  madvise((void *)pages, PAGES * PAGE_BYTES, MADV_NOHUGEPAGE);
  ring = ring_of_records(control);
  while (touched < PAGES) {
    touch(touched == FLOOD ? FLOOD : BATCH);
    drain();
  }
  printf("touched %lu\nseen %lu\nlost %lu\n", touched, seen, lost);
}
