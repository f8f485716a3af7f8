/* Macros that export a function from the runtime, and access to the real functions that those
 * exports hide: libc's, or those of the next preloaded library. */
#ifndef RETTOKEN_BASE_REAL_H
#define RETTOKEN_BASE_REAL_H

#include "rettoken-abi.h"

#define EXPORT __attribute__((visibility("default")))

/* Opens the definition of what the plugin's stub `name` forwards to. */
#define ENTRY(type, name, ...)                                                                     \
  EXPORT type entry_##name(__VA_ARGS__) __asm__(RETTOKEN_ENTRY_PREFIX #name);                      \
  type entry_##name(__VA_ARGS__)

/* The same for a function that programs call by name, perhaps from uninstrumented code. */
#define PUBLIC_ENTRY(type, name, ...)                                                              \
  EXPORT type public_##name(__VA_ARGS__) __asm__(#name)                                            \
      __attribute__((alias(RETTOKEN_ENTRY_PREFIX #name)));                                         \
  ENTRY(type, name, __VA_ARGS__)

/* Opens the definition of an exported function that replaces libc's or libstdc++'s outright. */
#define REPLACE(type, name, ...)                                                                   \
  EXPORT type replacement_##name(__VA_ARGS__) __asm__(#name);                                      \
  type replacement_##name(__VA_ARGS__)

struct real {
  void *function;
  const char *name;
};

/* Makes REAL(name) usable in this file. The entries form one table in a section of their own. */
#define DECLARE_REAL(type, name, ...)                                                              \
  typedef type real_type_##name(__VA_ARGS__);                                                      \
  static struct real real_##name                                                                   \
      __attribute__((section("rettoken_real"), aligned(16), unused)) = {0, #name}

#define REAL(name)                                                                                 \
  ((real_type_##name *)(__builtin_expect(real_##name.function != 0, 1)                             \
                            ? real_##name.function                                                 \
                            : real_resolve(&real_##name)))

/* The function `name` that follows ours, or NULL. */
void *real_find(const char *name);

/* Looks one entry up; a function that does not exist ends the process with a message. */
void *real_resolve(struct real *entry) __attribute__((cold));

/* Looks up every entry that exists, so that forked children and signal handlers never have to. */
void real_resolve_all(void);

#endif
