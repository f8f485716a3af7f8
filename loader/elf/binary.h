/* What a *binary*, the file of a program or a library, says of how it was built. */
#ifndef RETTOKEN_LOADER_ELF_BINARY_H
#define RETTOKEN_LOADER_ELF_BINARY_H

#include "modes.h"
#include <stdbool.h>
#include <stddef.h>

struct binary {
  size_t units, checks, edges; /* units are object files that the plugin compiled */
  unsigned flags;              /* of all the units */
  const char *linker;          /* the dynamic one; NULL if there is none */
  bool script, links_runtime;
  bool other_sanitizer; /* such as ASan, which cannot share a process with the runtime */
  bool other_server;    /* the fork server of AFL's own compilers */
  bool shared_input;    /* a harness that takes a fuzzer's inputs from shared memory */
};

/* Fails if the file cannot be read. */
struct binary binary_read(const char *path);

/* The mode that it is said to be in, which is mode none if it has no checks. */
const struct mode_row *binary_mode(const struct binary *binary);

#endif
