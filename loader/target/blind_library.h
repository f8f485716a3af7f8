/* A program such as xmllint only passes its input to a library. If that has no instrumentation, a
 * fuzzer sees next to nothing of the work. */
#ifndef RETTOKEN_LOADER_TARGET_BLIND_LIBRARY_H
#define RETTOKEN_LOADER_TARGET_BLIND_LIBRARY_H

/* Names the library in which the program seems to do its work unseen, and the remedy; NULL if there
 * is none. It starts a child. */
const char *blind_library_trouble(const char *program);

#endif
