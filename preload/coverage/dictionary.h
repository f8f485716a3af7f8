/* The constants that the program compares its input with, for the fuzzer to try. */
#ifndef RETTOKEN_COVERAGE_DICTIONARY_H
#define RETTOKEN_COVERAGE_DICTIONARY_H

#include "base/sys.h"
#include "rettoken-abi.h"

/* Adds the module's words that are not there yet. */
void dictionary_add(const struct rettoken_module *module);

/* Each word after one byte with its length, as AFL++ takes them. It may be empty. */
struct range dictionary_words(void);

/* Gives its memory back, which would make every fork dearer. */
void dictionary_forget(void);

#endif
