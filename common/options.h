/* Run-time options. The loader links this parser too, so it needs nothing else of the runtime. */
#ifndef RETTOKEN_COMMON_OPTIONS_H
#define RETTOKEN_COMMON_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum { OPTION_PATH_MAX = 1024 };

/* The values of the CHOICE keys, in the table's order. */
enum { EXECUTOR_AUTO, EXECUTOR_FORK, EXECUTOR_RESET };
enum { ENGINE_AUTO, ENGINE_LIBFUZZER };
enum { SNAPSHOT_INPUT, SNAPSHOT_START };
enum { SLOW_RUNS_FINISH, SLOW_RUNS_RATION };
enum { FILES_KEEP, FILES_DISCARD };
enum { PROTOCOL_AUTO, PROTOCOL_CLASSIC, PROTOCOL_OLD, PROTOCOL_NEW };
enum { SWITCHING_AUTO, SWITCHING_ROTATE };
enum { HEAP_AUTO, HEAP_1G, HEAP_4G, HEAP_8G, HEAP_16G, HEAP_UNLIMITED };

#define FIRST_HEAP_TIER ((size_t)1 << 30)
/* 0 if the tier has no limit. */
static inline size_t heap_tier_bytes(unsigned tier) {
  return tier == HEAP_1G                       ? FIRST_HEAP_TIER
         : tier >= HEAP_4G && tier <= HEAP_16G ? FIRST_HEAP_TIER << (tier - HEAP_4G + 2)
                                               : 0;
}

struct options {
#define CHOICE(key, source, values, help) unsigned key;
#define NUMBER(key, source, initial, maximum, help) unsigned key;
#define FLAG(key, source, initial, help) unsigned key;
#define PATH(key, source, help) char key[OPTION_PATH_MAX];
#include "options.def"
#undef CHOICE
#undef NUMBER
#undef FLAG
#undef PATH
};

enum option_source { OPTION_OWN, OPTION_ASAN };

/* This process's options; they hold the defaults until something is parsed into them. */
extern struct options options;

/* Applies `text`, a list of key=value separated by colons, commas or white space; a value may be
 * quoted. For OPTION_OWN, the first unknown key or bad value ends the parse: the result is false
 * and `error` names the cause and the remedy. OPTION_ASAN text is written for another tool, so
 * what has no meaning here is passed over. Does not allocate. */
bool options_parse(struct options *into, const char *text, enum option_source source, char *error,
                   size_t error_size);

/* The value of the key socket. */
struct endpoint {
  enum { ENDPOINT_TCP, ENDPOINT_UDP, ENDPOINT_UNIX } kind;
  unsigned port;
  const char *path; /* points into the text; an abstract name starts with @ */
};
/* The file in an instance's folder where the runtime leaves that value, for triage. */
#define SOCKET_RECORD "rettoken-socket"
/* What the runtime says after a run by hand that has checked nothing. The loader looks for it. */
#define SOCKET_INPUT_IGNORED                                                                       \
  "the server has read none of the input; check that it lets in clients from this machine"
/* False if the text is not tcp:PORT, udp:PORT or unix:PATH. */
bool endpoint_parse(struct endpoint *into, const char *text);

/* The steps of options_parse, for those who look at each pair. */
struct option_pair {
  struct option_word {
    const char *start; /* NULL for a value that is missing, or whose quote is left open */
    int length;
  } key, value;
};

/* Takes the next pair from *text, which may be NULL. False at its end. */
bool options_next(const char **text, struct option_pair *pair);

enum option_result {
  OPTION_APPLIED,
  OPTION_UNKNOWN,
  OPTION_MISPLACED, /* a key of rettoken's own, in a text for ASan */
  OPTION_BAD_VALUE,
};
enum option_result options_apply(struct options *into, const struct option_pair *pair,
                                 enum option_source source);

/* Whether `word` is one of the |-separated `words`. */
bool option_is_among(const char *words, struct option_word word);

#endif
