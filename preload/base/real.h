/* The functions that this library's exports hide: libc's, or those of the next preload. */
#ifndef RETTOKEN_BASE_REAL_H
#define RETTOKEN_BASE_REAL_H

#define EXPORT __attribute__((visibility("default")))

struct real {
  void *function;
  const char *name;
};

/* Makes REAL(name) usable in this file. The entries form one table in a section of their own. */
#define DECLARE_REAL(type, name, ...)                                                              \
  typedef type real_type_##name(__VA_ARGS__);                                                      \
  static struct real real_##name __attribute__((section("rettoken_real"), aligned(16),             \
                                                unused)) = {0, #name}

#define REAL(name)                                                                                 \
  ((real_type_##name *)(__builtin_expect(real_##name.function != 0, 1)                             \
                            ? real_##name.function                                                 \
                            : real_resolve(&real_##name)))

/* Looks one entry up; a function that does not exist ends the process with a message. */
void *real_resolve(struct real *entry) __attribute__((cold));

/* Looks up every entry that exists, so that forked children and signal handlers never have to. */
void real_resolve_all(void);

#endif
