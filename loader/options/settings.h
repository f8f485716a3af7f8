/* The rows of run-options.def and options.def as text, for parsing, --help and the manual. */
#ifndef RETTOKEN_LOADER_OPTIONS_SETTINGS_H
#define RETTOKEN_LOADER_OPTIONS_SETTINGS_H

enum setting_group {
  SETTING_LOADER, /* an option of `rettoken run` alone */
  SETTING_OWN,    /* also a key of RETTOKEN_OPTIONS */
  SETTING_ASAN,   /* also a key of ASAN_OPTIONS */
};

struct setting {
  const char *key;
  const char *argument; /* NULL if it takes none */
  const char *help;
  const char *initial; /* NULL if there is no default */
  enum setting_group group;
};

/* Ends with a row whose key is NULL. */
const struct setting *settings(void);

#endif
