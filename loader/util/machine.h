/* Settings of the machine that bear on fuzzing. They are only ever read. */
#ifndef RETTOKEN_LOADER_UTIL_MACHINE_H
#define RETTOKEN_LOADER_UTIL_MACHINE_H

#include <stdint.h>

/* How many bytes of memory this process may use. */
uint64_t machine_memory(void);

/* How many cores this process may use. */
unsigned machine_cores(void);

/* What is unfavourable about the setting, and the remedy; NULL if nothing is. */
const char *machine_core_pattern_trouble(void);
const char *machine_governor_trouble(void);

#endif
