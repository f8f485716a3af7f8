/* The first pass of a check, which finds the inputs that triage is to look at. */
#ifndef RETTOKEN_LOADER_COMMANDS_CHECK_SIEVE_H
#define RETTOKEN_LOADER_COMMANDS_CHECK_SIEVE_H

#include "commands/corpus/command.h"

/* Runs every input, and fills in `command->failed`. Returns how many have run. */
size_t sieve_corpus(struct corpus_command *command);

#endif
