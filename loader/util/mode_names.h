/* The modes of include/modes.def as the user writes them. */
#ifndef RETTOKEN_LOADER_UTIL_MODE_NAMES_H
#define RETTOKEN_LOADER_UTIL_MODE_NAMES_H

#include "modes.h"

/* MODE_COUNT if no mode has that name. */
enum mode mode_named(const char *name);

/* The names for a message, as in "a, b or c". `only_variants` leaves out the modes that
 * `rettoken run --variant` does not take. */
const char *mode_names(bool only_variants);

#endif
