/* Redzones of globals and string literals. */
#ifndef RETTOKEN_POISON_GLOBALS_H
#define RETTOKEN_POISON_GLOBALS_H

#include "poison/poison.h"

/* GCC's __asan_global. */
struct global {
  uintptr_t start;
  size_t size, size_with_redzone;
  const char *name, *unit;
  uintptr_t has_dynamic_init;
  const struct global_place {
    const char *file;
    int line, column;
  } * place;
  uintptr_t odr_indicator;
};

/* The executable's writable segment, if it was built with the plugin. */
extern struct range globals_of_executable;

/* Call before a module's own globals are added; it also adds the module's common symbols. */
void globals_begin_module(const struct rettoken_module *module);
void globals_add(const struct global *globals, size_t count);
void globals_add_padded(const struct rettoken_padded *list, const struct rettoken_padded *end);
/* Call when a module is unloaded. Its tokens go with its memory, but poison in a map would stay. */
void globals_end_module(const void *list);

/* For thread_locals.c. */
struct global global_from_padded(const struct rettoken_padded *item, uintptr_t start);
/* Sets `unit` for such a global. It reads the name, which only a report should pay for. */
void global_add_place(struct global *global);
void globals_poison(struct range redzone);

/* The global that holds `address`, or whose redzone does. */
bool globals_find(uintptr_t address, struct global *found);

/* Whether a range lies inside one large global of the executable. */
bool globals_cover(uintptr_t start, size_t size);

void globals_after_fork(void);

#endif
