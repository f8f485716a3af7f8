/* A library opened with RTLD_DEEPBIND finds libc's malloc and free before ours, while libc itself
 * goes on using ours. Before such a library is loaded, libc's symbol table is therefore changed to
 * give our functions. */
#include "arch/x86_64/trampoline.h"
#include "base/real.h"
#include "base/segments.h"
#include "common/options.h"

#include <dlfcn.h>

DECLARE_REAL(void *, dlopen, const char *path, int flags);

static void redirect(const char *name, uintptr_t ours) {
  void *theirs = dlsym(RTLD_NEXT, name);
  struct image image;
  if (!theirs || !ours || (uintptr_t)theirs == ours || !image_holding((uintptr_t)theirs, &image))
    return;
  /* Aliases share the address, so go on until no symbol has it. */
  Dl_info info;
  ElfW(Sym) *symbol = NULL;
  while (dladdr1(theirs, &info, (void **)&symbol, RTLD_DL_SYMENT) && info.dli_saddr == theirs) {
    struct range entry = {(uintptr_t)symbol, (uintptr_t)(symbol + 1)};
    if (!image_set_writable(&image, entry, true)) return;
    symbol->st_value = ours - image.bias;
    image_set_writable(&image, entry, false);
  }
}

__attribute__((used)) static void *prepare_dlopen(const char *path, int flags) {
  (void)path;
  static const char *const names[] = {
      "malloc",        "calloc",         "realloc", "free",    "memalign",
      "aligned_alloc", "posix_memalign", "valloc",  "pvalloc", "malloc_usable_size"};
  if (flags & RTLD_DEEPBIND) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
      redirect(names[i], (uintptr_t)dlsym(RTLD_DEFAULT, names[i]));
    /* It gets libstdc++'s new and delete, which look like malloc and free to us. */
    options.alloc_dealloc_mismatch = options.new_delete_type_mismatch = 0;
  }
  /* Not REAL, whose look-up may itself call dlopen. */
  if (!real_dlopen.function) real_dlopen.function = dlsym(RTLD_NEXT, "dlopen");
  return real_dlopen.function;
}

/* glibc finds the caller's library search path by the return address, so that must stay as it is.
 */
TRAMPOLINE(dlopen, prepare_dlopen);
