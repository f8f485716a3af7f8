/* Finds a malloc that takes the place of the runtime's, and so leaves the heap unchecked. */
#ifndef RETTOKEN_LOADER_TARGET_ALLOCATOR_H
#define RETTOKEN_LOADER_TARGET_ALLOCATOR_H

/* The cause and the remedy, or NULL if the runtime's malloc is the one in use. `preload` is the
 * program's LD_PRELOAD, or NULL. */
const char *allocator_trouble(const char *program, const char *preload);

#endif
