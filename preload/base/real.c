#include "base/real.h"

#include "base/sys.h"

#include <dlfcn.h>
#include <errno.h>

extern struct real __start_rettoken_real[] __attribute__((weak, visibility("hidden")));
extern struct real __stop_rettoken_real[] __attribute__((weak, visibility("hidden")));

void *real_find(const char *name) {
  int error = errno;
  void *function = dlsym(RTLD_NEXT, name);
  /* These are out of RTLD_NEXT's sight when only a library opened with RTLD_LOCAL needs them. */
  static const char *const libraries[] = {"libgcc_s.so.1", "libstdc++.so.6", "libm.so.6"};
  for (size_t i = 0; !function && i < COUNT_OF(libraries); i++) {
    void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    if (library) function = dlsym(library, name);
  }
  if (!function) dlerror();
  errno = error;
  return function;
}

void *real_resolve(struct real *entry) {
  void *function = real_find(entry->name);
  if (!function) sys_fatal("the program calls %s, but none of its libraries has it", entry->name);
  return entry->function = function;
}

void real_resolve_all(void) {
  int error = errno;
  for (struct real *entry = __start_rettoken_real; entry < __stop_rettoken_real; entry++)
    if (!entry->function) entry->function = dlsym(RTLD_NEXT, entry->name);
  dlerror();
  errno = error;
}
