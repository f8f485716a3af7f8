/* Run-time options. The loader links this parser too, so it needs nothing else of the runtime. */
#ifndef RETTOKEN_BASE_OPTIONS_H
#define RETTOKEN_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum { OPTION_PATH_MAX = 1024 };

/* The values of the CHOICE keys, in the table's order. */
enum { EXECUTOR_AUTO, EXECUTOR_FORK, EXECUTOR_RESET };
enum { SNAPSHOT_INPUT, SNAPSHOT_START };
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

#endif
