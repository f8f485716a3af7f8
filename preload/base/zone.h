/* The zones that hold the runtime's own mappings, where no stray write of a run reaches them.
 *
 *   huge blocks | 12 GB | the fuzzer's | 4 GB | the runtime's | 8 GB | window | executable
 *
 * The kernel puts the program's mappings far from here, so the unmapped holes between ours guard
 * them, and cost a fork nothing. The fuzzer's memory has a zone of its own because a program may
 * hold a pointer to the shared input. A mapping that finds no room in its zone goes wherever the
 * kernel likes, between two inaccessible ones. sys_map takes its memory from here too. */
#ifndef RETTOKEN_BASE_ZONE_H
#define RETTOKEN_BASE_ZONE_H

#include "base/sys.h"

enum zone { ZONE_RUNTIME, ZONE_FUZZER, ZONE_COUNT };

/* The address at which the window would like to lie. The zones are below it. */
uintptr_t zone_window_base(void);

/* Where the heap maps its huge blocks. It lies above the window if there is no room below. */
#define ZONE_HUGE_BYTES ((size_t)64 << 30)
struct range zone_of_huge_blocks(void);

/* These map a file and a System V segment, shared and writable. They return the kernel's result. */
long zone_map_file(enum zone zone, long fd, size_t size);
long zone_map_segment(enum zone zone, long id, size_t size);

#endif
