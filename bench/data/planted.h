/* A planted bug is a statement that is skipped while the variable PLANT holds its letter. */
char *getenv(const char *name);

static inline int is_planted(char letter) {
  const char *chosen = getenv("PLANT");
  return chosen && *chosen == letter;
}
