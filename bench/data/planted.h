/* A planted bug is a statement that is skipped while the variable PLANT holds its letter. */
#ifndef RETTOKEN_BENCH_PLANTED_H
#define RETTOKEN_BENCH_PLANTED_H

char *getenv(const char *name);

static inline int is_planted(char letter) {
  const char *chosen = getenv("PLANT");
  return chosen && *chosen == letter;
}

#endif
