/* The program that a command executes. */
#ifndef RETTOKEN_LOADER_TARGET_TARGET_H
#define RETTOKEN_LOADER_TARGET_TARGET_H

/* The path of a program on PATH, or NULL. */
const char *target_on_path(const char *name);

/* The path of the program, found as a shell finds it. Fails if there is none. */
const char *target_find(const char *name);

void target_require_executable(const char *path);

/* Fails if the interpreter that a script names, or a program's dynamic linker, cannot be run. */
void target_require_interpreter(const char *path);

/* Fails unless the dynamic linker would preload the runtime into the program, or into its
 * interpreter if it is a script. Otherwise it would run unchecked, and nothing would say so. */
void target_require_preloadable(const char *path);

#endif
