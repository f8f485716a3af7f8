#include "unit.h"

#include "base/proc_maps.h"

#include <sys/mman.h>

static struct mapping mapping;

static bool parse(const char *line) { return maps_parse_line(line, strlen(line), &mapping); }

static void reads_a_file_mapping(void) {
  REQUIRE(parse("55d0a000-55d0f000 r-xp 00002000 fe:01 1030     /opt/a b (deleted)"));
  CU_ASSERT(mapping.range.start == 0x55d0a000 && mapping.range.end == 0x55d0f000);
  CU_ASSERT(mapping.protection == (PROT_READ | PROT_EXEC));
  CU_ASSERT(!mapping.shared && !mapping.anonymous);
}

static void reads_anonymous_mappings(void) {
  CU_ASSERT(parse("1000-2000 ---p 00000000 00:00 0") && mapping.anonymous && !mapping.protection);
  REQUIRE(parse("ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0   [vsyscall]"));
  CU_ASSERT(mapping.anonymous && mapping.range.end == 0xffffffffff601000);
}

static void tracks_private_writable_memory(void) {
  CU_ASSERT(parse("1000-2000 rw-p 00000000 103:02 7 /a") && mapping_is_tracked(&mapping));
  CU_ASSERT(parse("1000-2000 rw-s 00000000 103:02 7 /a") && !mapping_is_tracked(&mapping));
  CU_ASSERT(parse("1000-2000 r--p 00000000 103:02 7 /a") && !mapping_is_tracked(&mapping));
}

static void refuses_other_lines(void) {
  CU_ASSERT(!parse("") && !parse("Size:   4 kB") && !parse("1000-2000 rw"));
  CU_ASSERT(!parse("2000-1000 rw-p 00000000 00:00 0") && !parse("1000-1000 rw-p 00000000 00:00 0"));
}

static void stops_at_the_given_size(void) {
  const char line[] = "1000-2000 rw-p 00000000 00:00 01";
  CU_ASSERT(maps_parse_line(line, sizeof line - 2, &mapping) && mapping.anonymous);
}

static bool parse_flags(const char *line) { return maps_parse_flags(line, strlen(line), &mapping); }

static void reads_what_a_fork_does(void) {
  REQUIRE(parse("1000-2000 rw-p 00000000 00:00 0"));
  CU_ASSERT(!parse_flags("Swap: dc wf") && !parse_flags("VmFlags"));
  CU_ASSERT(parse_flags("VmFlags: rd wr dd ") && !mapping.wiped && !mapping.withheld);
  CU_ASSERT(parse_flags("VmFlags: rd wf") && mapping.wiped && !mapping.withheld);
  CU_ASSERT(parse_flags("VmFlags: dc ac ") && mapping.withheld);
}

static bool keep_if_holding(const struct mapping *visited, void *address) {
  if (range_has(visited->range, (uintptr_t)address)) mapping = *visited;
  return true;
}

static void reads_this_process(void) {
  char *block = allocate(1);
  CU_ASSERT(maps_for_each(keep_if_holding, block));
  CU_ASSERT(range_has(mapping.range, (uintptr_t)block) && mapping_is_tracked(&mapping));
}

enum { UNMAPPED = -1 };

static int protection_at(uintptr_t address) {
  mapping.protection = UNMAPPED;
  maps_for_each(keep_if_holding, (void *)address);
  return mapping.protection;
}

static bool lies_between(uintptr_t page, int protection) {
  return protection_at(page - 1) == protection && protection_at(page + PAGE_BYTES) == protection;
}

static void guards_a_mapping_outside_the_zone(void) {
  enum { TAKEN_BYTES = 4 << 20 };
  uintptr_t first = (uintptr_t)sys_map(PAGE_BYTES, false), taken = first + 2 * PAGE_BYTES;
  REQUIRE(first && lies_between(first, UNMAPPED));
  REQUIRE(SYS(mmap, taken, TAKEN_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
          (long)taken);
  uintptr_t start = (uintptr_t)sys_map(PAGE_BYTES, true);
  REQUIRE(start - first > TAKEN_BYTES && protection_at(start) == (PROT_READ | PROT_WRITE));
  CU_ASSERT(lies_between(start, PROT_NONE));
  sys_unmap((void *)start, PAGE_BYTES);
  CU_ASSERT(protection_at(start) == UNMAPPED && lies_between(start, UNMAPPED));
  SYS(munmap, taken, TAKEN_BYTES);
}

const CU_TestInfo maps_tests[] = {
    TEST(reads_a_file_mapping),
    TEST(reads_anonymous_mappings),
    TEST(tracks_private_writable_memory),
    TEST(refuses_other_lines),
    TEST(stops_at_the_given_size),
    TEST(reads_what_a_fork_does),
    TEST(reads_this_process),
    TEST(guards_a_mapping_outside_the_zone),
    CU_TEST_INFO_NULL,
};
