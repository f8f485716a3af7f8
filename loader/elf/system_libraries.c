#include "elf/system_libraries.h"

#include "util/util.h"

#include <string.h>

bool is_system_library(const char *path) {
  static const char *const stems[] = {
      "libminshadow.so", "libasan.so",    "liblsan.so", "libubsan.so",  "libclang_rt.", "libc.so",
      "libm.so",         "libpthread.so", "libdl.so",   "librt.so",     "libstdc++.so", "libc++.so",
      "libc++abi.so",    "libgcc_s.so",   "ld-linux",   "linux-vdso.so"};
  for (size_t i = 0; i < LENGTH_OF(stems); i++)
    if (after(basename(path), stems[i])) return true;
  return false;
}
