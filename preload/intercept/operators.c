/* C++'s operators new and delete, under their mangled names.
 *
 * What needs C++ is left to libstdc++'s own operators, which allocate with our malloc: running the
 * new-handler, throwing, and the standard's rules of who calls whom when a program has replaced
 * some of the operators. */
#include "intercept/allocation.h"
#include "report/symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Whether the program has replaced some of the operators. Its own may call malloc or one another,
 * so a block's family no longer tells how it must be freed. */
static bool replaced;

/* The parameters are (size or pointer, then up to two more) in every form. */
typedef void *operator_function(uintptr_t, uintptr_t, uintptr_t);

struct form {
  const char *name;
  const char *basic; /* the operator that the standard has it call, if it is not basic itself */
  operator_function *next;
};

/* The operator to pass a call on to: libstdc++'s of the same form, or failing that the program's
 * basic one. It may be NULL. */
static operator_function *next_of(struct form *form) {
  if (!form->next) form->next = real_find(form->name);
  if (!form->next && replaced && form->basic) form->next = dlsym(RTLD_DEFAULT, form->basic);
  return form->next;
}

EXPORT void (*_ZSt15get_new_handlerv(void))(void) __attribute__((weak));
EXPORT void _ZSt17__throw_bad_allocv(void) __attribute__((weak));

/* For a statically linked libstdc++, whose operators ours have displaced. */
static void *retry_or_throw(const struct request *request, bool may_throw) {
  void (*handler)(void);
  while (may_throw && _ZSt15get_new_handlerv && (handler = _ZSt15get_new_handlerv())) {
    handler();
    void *block = allocate_for_program(request);
    if (block) return block;
  }
  if (may_throw && _ZSt17__throw_bad_allocv) _ZSt17__throw_bad_allocv();
  if (may_throw) report_no_memory(request->size);
  return NULL;
}

__attribute__((cold)) static void *fail(struct form *form, const struct request *request,
                                        bool may_throw) {
  if (!options.allocator_may_return_null) report_no_memory(request->size);
  if (!next_of(form)) return retry_or_throw(request, may_throw);
  void *block = form->next(request->size, request->alignment, 0);
  struct block existing;
  if (block && !replaced && heap_block_at(block, &existing))
    heap_change_family(block, request->family, request->alignment);
  return block;
}

IN_CALLER void *create(struct form *form, enum family family, size_t size, size_t alignment,
                       bool may_throw) {
  if (UNLIKELY(replaced) && form->basic && next_of(form)) return form->next(size, alignment, 0);
  struct request request = {size, alignment, family, false, STACK_ID_OF_CALLER()};
  return allocate_for_program(&request) ?: fail(form, &request, may_throw);
}

IN_CALLER void destroy(struct form *form, enum family family, void *pointer, size_t size,
                       size_t alignment) {
  if (UNLIKELY(replaced) && form->basic) {
    if (!form->next) form->next = dlsym(RTLD_DEFAULT, form->basic);
    form->next((uintptr_t)pointer, alignment, 0);
  } else {
    release(pointer, family, size, alignment);
  }
}

#define FORM(name, basic) static struct form form_##name = {#name, basic, NULL};

#define NEW(name, basic, family, aligned, may_throw)                                               \
  FORM(name, basic)                                                                                \
  REPLACE(void *, name, size_t size, size_t second) {                                              \
    return create(&form_##name, family, size, (aligned) ? second : 0, may_throw);                  \
  }
#define DELETE(name, basic, family, sized, aligned)                                                \
  FORM(name, basic)                                                                                \
  REPLACE(void, name, void *pointer, size_t second, size_t third) {                                \
    destroy(&form_##name, family, pointer, (sized) ? second : SIZE_UNKNOWN,                        \
            !(aligned) ? 0                                                                         \
            : (sized)  ? third                                                                     \
                       : second);                                                                   \
  }
#include "operators.def"
#undef NEW
#undef DELETE

/* An exported name may stand for the program's operator, so each of ours gets a private one. */
#define NEW(name, ...)                                                                             \
  static __typeof__(replacement_##name) own_##name __attribute__((alias(#name)));
#define DELETE NEW
#include "operators.def"
#undef NEW

static const struct {
  const char *name;
  void *function;
} own[] = {
#define NEW(name, ...) {#name, own_##name},
#include "operators.def"
};

/* An executable that links libstdc++ statically has operators that forward to these: see
 * loader/wrappers/operators.cc. */
ENTRY(void *, __rettoken_operator, const char *name) {
  for (size_t i = 0; i < COUNT_OF(own); i++)
    if (strcmp(own[i].name, name) == 0) return own[i].function;
  return NULL;
}
EXPORT bool __rettoken_forwards(void *function) __attribute__((weak));

void operators_init(void) {
  for (size_t i = 0; i < COUNT_OF(own); i++) {
    Dl_info info;
    ElfW(Sym) *symbol = NULL;
    void *function = dlsym(RTLD_DEFAULT, own[i].name);
    if (__rettoken_forwards && __rettoken_forwards(function)) continue;
    /* A non-PIE program that takes an operator's address gets a stub for it, but no definition. */
    if (!symbols_in_runtime((uintptr_t)function) &&
        dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_shndx != SHN_UNDEF)
      replaced = true;
  }
  if (replaced) options.alloc_dealloc_mismatch = options.new_delete_type_mismatch = 0;
}
