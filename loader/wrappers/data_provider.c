#include "wrappers/data_provider.h"

#include <glob.h>
#include <string.h>

/* Debian's place, and then that of LLVM's own installation and of other distributions. */
#define FOLDERS "{/usr/lib/llvm-*/lib,/usr/lib,/usr/lib64,/usr/local/lib}/clang/*"

static const char *version_in(const char *path) { return strstr(path, "/clang/"); }

const char *find_data_provider(void) {
  glob_t found;
  if (glob(FOLDERS "/include/fuzzer/FuzzedDataProvider.h", GLOB_BRACE, NULL, &found)) return NULL;
  const char *newest = found.gl_pathv[0];
  for (size_t i = 1; i < found.gl_pathc; i++)
    if (strverscmp(version_in(found.gl_pathv[i]), version_in(newest)) > 0)
      newest = found.gl_pathv[i];
  return newest;
}
