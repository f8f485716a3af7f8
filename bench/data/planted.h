/* A planted bug is a statement that is skipped while the variable PLANT holds its letter. */
#ifndef RETTOKEN_BENCH_PLANTED_H
#define RETTOKEN_BENCH_PLANTED_H

char *getenv(const char *name);

static inline int is_planted(char letter) {
  const char *chosen = getenv("PLANT");
  return chosen && *chosen == letter;
}

#ifdef SOILED_STACK
/* For -finstrument-functions: leaves mode uninit's fill where the next frames will be. Memcheck
 * still takes those for undefined, but the program goes the same way as in that mode. */
// NOLINTBEGIN(bugprone-reserved-identifier): GCC's names
__attribute__((weak, no_instrument_function)) void __cyg_profile_func_enter(void *function,
                                                                            void *caller) {
  (void)function, (void)caller;
  char below[8192];
  __builtin_memset(below, 0xbe, sizeof below);
}
void __cyg_profile_func_exit(void *function, void *caller)
    __attribute__((weak, alias("__cyg_profile_func_enter")));
// NOLINTEND(bugprone-reserved-identifier)
#endif

#endif
