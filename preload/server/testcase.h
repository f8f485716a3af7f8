/* The buffer behind AFL++'s macro for the input. Harnesses take its address once, so it is one heap
 * block, which is given each input's size in turn. It holds a copy, which the harness may change.
 */
#ifndef RETTOKEN_SERVER_TESTCASE_H
#define RETTOKEN_SERVER_TESTCASE_H

#include "base/sys.h"

/* Call before the first run, so that no run has to allocate it. */
void testcase_prepare(size_t longest_input);

/* AFL++'s buffer has room to spare, and harnesses put a terminator there. If `byte` is the one
 * after the input, this adds it to the block and returns true. Call it for a write of that byte
 * alone. */
bool testcase_allows_write(uintptr_t byte);

#endif
