/* The descriptors on which a fork server reads AFL's requests, and writes its answers. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_DESCRIPTORS_H
#define RETTOKEN_LOADER_ENGINES_AFL_DESCRIPTORS_H

enum { AFL_CONTROL_FD = 198, AFL_STATUS_FD = 199 };

#endif
