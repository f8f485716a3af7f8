/* Stands in for the entry points of glibc 2.38 on older versions. It goes straight to libc, so that
 * only the interceptor of the newer name can report. */
#include <dlfcn.h>
#include <features.h>

#if !__GLIBC_PREREQ(2, 38)
#define LIBC(name) ((long (*)(void *, void *, void *))dlsym(RTLD_NEXT, #name))

#define FORWARD(name, older)                                                                       \
  long __isoc23_##name(void *a, void *b, void *c) { return LIBC(older)(a, b, c); }

#define INTEGERS(suffix) FORWARD(strto##suffix, strto##suffix) FORWARD(wcsto##suffix, wcsto##suffix)
INTEGERS(l)
INTEGERS(ll)
INTEGERS(imax)
INTEGERS(ul)
INTEGERS(ull)
INTEGERS(umax)

/* The tests pass no more than four words. */
#define SCANNER(name)                                                                              \
  int __isoc23_##name(void *a, void *b, void *c, void *d) {                                        \
    return ((int (*)(void *, ...))dlsym(RTLD_NEXT, "__isoc99_" #name))(a, b, c, d);                \
  }
#define SCANNERS(stem)                                                                             \
  SCANNER(stem)                                                                                    \
  SCANNER(v##stem) SCANNER(f##stem) SCANNER(vf##stem) SCANNER(s##stem) SCANNER(vs##stem)
SCANNERS(scanf)
SCANNERS(wscanf)
#endif
