/* Until a program that links its package's shared libraries is installed, libtool keeps it in
 * .libs. A shell script, the *wrapper*, stands in its place and tells it where those libraries are.
 * A shell for each run would be slow, and would hide how the program was built. */
#ifndef RETTOKEN_LOADER_TARGET_LIBTOOL_H
#define RETTOKEN_LOADER_TARGET_LIBTOOL_H

struct unwrapped {
  const char *program;
  const char *library_path; /* its whole LD_LIBRARY_PATH; NULL if there is none to set */
  const char *wrapper;      /* absolute; NULL if the file was no wrapper */
};

/* What the wrapper at `path` would execute. Any other file stands for itself. Fails if the wrapper
 * has lost its program. */
struct unwrapped libtool_unwrap(const char *path);

/* The same, and sets LD_LIBRARY_PATH. Returns the program. */
const char *libtool_enter(const char *path);

#endif
