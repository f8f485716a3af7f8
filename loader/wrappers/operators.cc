// The operators new and delete of an executable that links libstdc++ statically.
//
// libstdc++'s own would call malloc and free, and the runtime could not tell new from new[]. These
// are linked ahead of them, and pass each call to the runtime's operator of the same form. They are
// weak, so a program's own replacements win. If there are any, or if there is no runtime, these do
// what the standard says of the default operators.
#include "rettoken-abi.h"

#include <cstdint>
#include <cstdlib>
#include <new>

// The parameters are a size or a pointer, and then up to two more, in every form.
using Operator = void *(uintptr_t, uintptr_t, uintptr_t);

extern "C" {
Operator *runtime_operator(const char *name) __asm__(RETTOKEN_ENTRY_PREFIX "__rettoken_operator")
    __attribute__((weak));
bool __rettoken_forwards(Operator *function);
}

namespace std {
[[noreturn]] void __throw_bad_alloc();
}

// For each operator: `linked` is the one that the program has, and `forward` is this file's.
#define NEW(name, ...) FORM(name)
#define DELETE(name, ...) FORM(name)
#define FORM(name)                                                                                 \
  static Operator forward##name __asm__("__rettoken" #name);                                       \
  extern "C" Operator linked##name __asm__(#name) __attribute__((weak, alias("__"                  \
                                                                             "rettoken" #name)));
#include "operators.def"
#undef FORM

namespace {

enum Index {
#define FORM(name) index##name,
#include "operators.def"
#undef FORM
  form_count
};

const struct {
  const char *name;
  Operator *linked, *forward;
} forms[] = {
#define FORM(name) {#name, linked##name, forward##name},
#include "operators.def"
#undef FORM
};

Operator *targets[form_count]; // the runtime's operators, if they are to be used
bool chosen;

// It runs before the fork server starts, unless an allocation comes even earlier.
void choose() {
  bool usable = runtime_operator != nullptr;
  for (const volatile auto &form : forms) usable = usable && form.linked == form.forward;
  for (int i = 0; usable && i < form_count; i++) targets[i] = runtime_operator(forms[i].name);
  chosen = true;
}
__attribute__((section(".init_array.00002"), used)) void (*choose_early)() = choose;

Operator *target_of(Index index) {
  if (!chosen) choose();
  return targets[index];
}

// Null for no name.
Operator *linked_operator(const char *name) {
  for (const volatile auto &form : forms)
    if (name && __builtin_strcmp(form.name, name) == 0) return form.linked;
  return nullptr;
}

void *allocate(size_t size, size_t alignment) {
  for (;;) {
    void *block = nullptr;
    if (alignment <= alignof(void *))
      block = malloc(size ? size : 1);
    else if (posix_memalign(&block, alignment, size ? size : 1) != 0)
      block = nullptr;
    if (block) return block;
    std::new_handler handler = std::get_new_handler();
    if (!handler) std::__throw_bad_alloc();
    handler();
  }
}

__attribute__((noinline)) void *default_new(Operator *basic, size_t size, size_t alignment,
                                            bool may_throw) {
  if (!basic) return allocate(size, alignment);
  if (may_throw) return basic(size, alignment, 0);
  try {
    return basic(size, alignment, 0);
  } catch (...) {
    return nullptr;
  }
}

void *default_delete(Operator *basic, uintptr_t block, size_t alignment) {
  if (basic) return basic(block, alignment, 0);
  free(reinterpret_cast<void *>(block));
  return nullptr;
}

} // namespace

#undef NEW
#undef DELETE
#define FORWARD(name, basic_name, otherwise)                                                       \
  static void *forward##name(uintptr_t first, uintptr_t second, uintptr_t third) {                 \
    if (Operator *target = target_of(index##name)) return target(first, second, third);            \
    static Operator *known;                                                                        \
    Operator *basic = known ? known : (known = linked_operator(basic_name));                       \
    return otherwise;                                                                              \
  }
#define NEW(name, basic_name, family, aligned, may_throw)                                          \
  FORWARD(name, basic_name, default_new(basic, first, (aligned) ? second : 0, may_throw))
#define DELETE(name, basic_name, family, sized, aligned)                                           \
  FORWARD(name, basic_name, default_delete(basic, first, (sized) ? third : second))
#include "operators.def"

// The runtime asks this of each operator that the executable exports: does it only lead back?
bool __rettoken_forwards(Operator *function) {
  for (const volatile auto &form : forms)
    if (form.forward == function) return true;
  return false;
}
