/* A poison map keeps poison apart from the memory that it describes: in a shadow, or in a tree.
 * This is the interface to both.
 *
 * A process has at most one map, from the time that it loads a module that was built for one. Even
 * then the heap writes tokens in its headers and redzones, since free checks them. */
#ifndef RETTOKEN_POISON_MAP_H
#define RETTOKEN_POISON_MAP_H

#include "base/sys.h"

/* In stack.h. */
struct activation;
struct stack_object;
struct stack_variable;

/* All are safe in threads and signal handlers, keep errno, and leave the program's memory alone. */
struct poison_map {
  /* Poisons a range. The shadow cannot poison the start of a word without the rest of it, so it
   * leaves such bytes good. */
  void (*set)(uintptr_t start, uintptr_t end, unsigned kind);
  /* Makes a range good. For the same reason, the shadow clears from the start of the first word. */
  void (*clear)(uintptr_t start, uintptr_t end);
  /* The first poisoned byte and its kind, or 0. */
  uintptr_t (*find)(uintptr_t start, size_t size, unsigned *kind);
  /* Tells of memory that the program may come to use. False if there is no room to keep track. */
  bool (*cover)(uintptr_t start, uintptr_t end);

  /* The rest may be NULL. */

  /* For a map with a lock, which must be held across a fork. */
  void (*before_fork)(void), (*after_fork)(void);

  /* For a map that instrumented code reads directly, so that a check may fault in the map. The
   * first returns the address that such a check was for, or 0 if the fault lies elsewhere. The
   * second maps the missing part, and returns whether the check can now be repeated. */
  uintptr_t (*checked_address)(uintptr_t fault);
  bool (*mend_fault)(uintptr_t fault);

  /* For a map whose frames GCC lays out, and not the plugin. The first finds the object that a word
   * of stack poison guards, if that is live. The second reads an object's description; `cursor`
   * starts at its beginning. */
  bool (*find_stack_object)(const struct activation *activation, struct stack_object *object);
  bool (*next_variable)(const char **cursor, struct stack_variable *variable);

  /* For a map that moves frames off the stack; fake_stack.h describes these three. */
  uintptr_t (*fake_frame_holding)(uintptr_t address);
  void (*for_each_fake_frame)(void (*visit)(struct range));
  void (*end_thread)(void);
};

/* The back ends. Only their own files, and the code that starts a mode, may name them. */
extern const struct poison_map shadow_map, tree_map;

extern const struct poison_map *poison_map; /* NULL if tokens are all there is */

/* These call the optional functions, and do no harm without them. */

static inline void poison_before_fork(void) {
  if (poison_map && poison_map->before_fork) poison_map->before_fork();
}

static inline void poison_after_fork(void) {
  if (poison_map && poison_map->after_fork) poison_map->after_fork();
}

/* Returns `fault` itself unless it lies in the map. */
static inline uintptr_t poison_checked_address(uintptr_t fault) {
  if (!poison_map || !poison_map->checked_address) return fault;
  return poison_map->checked_address(fault) ?: fault;
}

static inline bool poison_mend_fault(uintptr_t fault) {
  return poison_map && poison_map->mend_fault && poison_map->mend_fault(fault);
}

static inline bool poison_find_stack_object(const struct activation *activation,
                                            struct stack_object *object) {
  return poison_map && poison_map->find_stack_object &&
         poison_map->find_stack_object(activation, object);
}

static inline uintptr_t poison_fake_frame_holding(uintptr_t address) {
  return poison_map && poison_map->fake_frame_holding ? poison_map->fake_frame_holding(address) : 0;
}

static inline void poison_for_each_fake_frame(void (*visit)(struct range)) {
  if (poison_map && poison_map->for_each_fake_frame) poison_map->for_each_fake_frame(visit);
}

static inline void poison_end_thread(void) {
  if (poison_map && poison_map->end_thread) poison_map->end_thread();
}

#endif
