/* The copy of the code, with its counters. */
#ifndef RETTOKEN_LOADER_REWRITE_COPY_H
#define RETTOKEN_LOADER_REWRITE_COPY_H

#include "rewrite/assembler.h"
#include "rewrite/code.h"

/* Also gives each instruction its offset in the copy. */
void write_copy(struct code *code, struct assembler *out);

/* Where in the copy to go for an instruction: past jumps that count nothing. */
uint32_t copy_target(const struct code *code, const struct instruction *it);

#endif
