#include "report/describe.h"

#include "base/thread.h"
#include "heap/heap.h"
#include "heap/stack_depot.h"
#include "poison/fake_frames.h"
#include "poison/globals.h"
#include "pools/pools.h"
#include "pools/vectors.h"
#include "report/output.h"
#include "report/symbols.h"

#include <string.h>

static const struct {
  const char *label, *error;
} kinds[POISON_NONE + 1] = {
    [RETTOKEN_STACK] = {"stack redzone", "stack-buffer-overflow"},
    [RETTOKEN_FRAME] = {"start of a frame", "stack-buffer-underflow"},
    [RETTOKEN_SCOPE] = {"out of scope", "stack-use-after-scope"},
    [RETTOKEN_ALLOCA] = {"alloca redzone", "dynamic-stack-buffer-overflow"},
    [RETTOKEN_ALLOCA_TOP] = {"alloca redzone", "dynamic-stack-buffer-overflow"},
    [RETTOKEN_GLOBAL] = {"global redzone", "global-buffer-overflow"},
    [RETTOKEN_USER] = {"poisoned by the program", "use-after-poison"},
    [RETTOKEN_HEAP] = {"heap redzone", "heap-buffer-overflow"},
    [RETTOKEN_FREED] = {"freed", "heap-use-after-free"},
    [RETTOKEN_RETURNED] = {"frame after its return", "stack-use-after-return"},
    [RETTOKEN_CONTAINER] = {"unused part of a container", "container-overflow"},
    [RETTOKEN_HEAD_MALLOC] = {"head of a block from malloc", "heap-buffer-overflow"},
    [RETTOKEN_HEAD_NEW] = {"head of a block from new", "heap-buffer-overflow"},
    [RETTOKEN_HEAD_NEW_ARRAY] = {"head of a block from new[]", "heap-buffer-overflow"},
    [RETTOKEN_HEAD_FREED] = {"head of a freed block", "heap-buffer-overflow"},
};

const char *describe_error_kind(uintptr_t byte, const struct stack_object *object) {
  if (heap_protects(byte)) return kinds[RETTOKEN_FREED].error;
  if (object && object->returned) return kinds[RETTOKEN_RETURNED].error;
  unsigned kind = poison_kind_at(byte);
  /* Poison in an object's last word borrows the first token of its redzone. A pool's is named
   * after that redzone, as in ASan. */
  struct block block;
  if (kind == RETTOKEN_HEAP && vectors_in_use && !pools_hold(byte) &&
      heap_block_near(byte, &block) && byte - block.start < block.size &&
      block.family == FAMILY_NEW)
    kind = RETTOKEN_CONTAINER;
  if (kind == RETTOKEN_STACK && object && object->frame &&
      byte - object->start < variables_of(object->frame)->offset)
    return kinds[RETTOKEN_FRAME].error;
  return kinds[kind].error ?: "unknown-crash";
}

void describe_position(uintptr_t address, uintptr_t start, size_t size) {
  output("0x%012lx is located ", address);
  if (address < start)
    output("%lu bytes to the left of ", start - address);
  else if (address >= start + size)
    output("%lu bytes to the right of ", address - (start + size));
  else
    output("%lu bytes inside of ", address - start);
}

/* The threads that the report has named. */
static unsigned named[32];
static size_t named_count;

static unsigned name_thread(unsigned number) {
  size_t i = 0;
  while (i < named_count && named[i] != number) i++;
  if (number && i == named_count && i < COUNT_OF(named)) named[named_count++] = number;
  return number;
}

void describe_threads(void) {
  uintptr_t pcs[STACK_TRACE_MOST_PCS];
  unsigned others[COUNT_OF(named)];
  size_t count = named_count;
  memcpy(others, named, sizeof named);
  named_count = 0;
  name_thread(this_thread.number);
  for (size_t i = 0; i < count; i++) name_thread(others[i]);
  for (size_t i = 0; i < named_count; i++) {
    uint32_t stack_id = thread_creation(named[i]);
    if (!stack_id) continue;
    output("Thread T%u created by T%u here:\n", named[i],
           name_thread(stack_depot_get(stack_id)->owner & ~THREAD_EXEMPT));
    symbols_print_stack(pcs, stack_depot_pcs(stack_id, pcs));
  }
  named_count = 0;
}

static void print_stack_trace(const char *what, uint32_t stack_id) {
  const struct stack_trace *stack_trace = stack_depot_get(stack_id);
  uintptr_t pcs[STACK_TRACE_MOST_PCS];
  if (!stack_trace) {
    output("%s by thread T0 here:\n    <empty stack>\n\n", what);
    return;
  }
  output("%s by thread T%u here:\n", what, name_thread(stack_trace->owner & ~THREAD_EXEMPT));
  symbols_print_stack(pcs, stack_depot_pcs(stack_id, pcs));
}

void describe_block(uintptr_t address, const struct block *block) {
  describe_position(address, block->start, block->size);
  output("%zu-byte region [0x%012lx,0x%012lx)\n", block->size, block->start,
         block->start + block->size);
  bool freed = block->family == FAMILY_FREED;
  if (freed) print_stack_trace("freed", block->freed_by);
  print_stack_trace(freed ? "previously allocated" : "allocated", block->allocated_by);
}

static void print_global(uintptr_t address, const struct global *global) {
  describe_position(address, global->start, global->size);
  bool literal = global->name[0] == '*';
  output("global variable '%s'", literal ? "<string literal>" : global->name);
  if (global->place)
    output(" defined in '%s:%d:%d'", symbols_shorten(global->place->file), global->place->line,
           global->place->column);
  else if (global->unit)
    output(" defined in '%s'", symbols_shorten(global->unit));
  output(" (0x%lx) of size %zu\n", global->start, global->size);
  if (literal) output("  '<string literal>' is ascii string '%.*s'\n", 200, (char *)global->start);
  output("\n");
}

static size_t distance(size_t offset, const struct stack_variable *variable) {
  size_t end = variable->offset + variable->size;
  return offset < variable->offset ? variable->offset - offset
         : offset < end            ? 0
                                   : offset - end + 1;
}

static void print_frame(size_t offset, const struct stack_object *object) {
  const char *cursor;
  struct stack_variable variable;
  size_t count = 0, nearest = 0, least = SIZE_MAX;
  for (; stack_read_variable(object, count, &cursor, &variable); count++) {
    if (distance(offset, &variable) < least) nearest = count;
    least = lesser(least, distance(offset, &variable));
  }
  output(" at offset %zu in frame", offset);
  if (object->frame) {
    output(" of %s\n\n", (const char *)object->frame + object->frame->function);
  } else {
    output("\n");
    symbols_print_stack(&object->function, 1);
  }
  output("  This frame has %zu object(s):\n", count);
  for (size_t i = 0; stack_read_variable(object, i, &cursor, &variable); i++) {
    output("    [%zu, %zu) '%.*s' (line %zu)", variable.offset, variable.offset + variable.size,
           variable.name_length, variable.name, variable.line);
    if (i == nearest)
      output(" <== Memory access at offset %zu %s this variable", offset,
             offset < variable.offset ? "underflows"
             : least                  ? "overflows"
                                      : "is inside");
    output("\n");
  }
  output("\n");
}

static void print_stack_address(uintptr_t address, const struct stack_object *object) {
  struct thread owner;
  output("Address 0x%012lx is located in stack of thread T%u", address,
         thread_owning(address, &owner) ? name_thread(owner.number)
                                        : fake_frames_thread_of(address));
  if (object && (object->frame || object->description)) {
    print_frame(address - object->start, object);
    return;
  }
  output("\n");
  if (object && !fake_frames_area_holding(address).start) {
    describe_position(address, object->start, object->size);
    output("%zu-byte alloca block or variable-length array\n", object->size);
  }
  output("\n");
}

void describe_address(uintptr_t address, const struct stack_object *object) {
  struct thread owner;
  struct global global;
  struct block block;
  /* A thread's thread-local variables lie at the top of its stack. */
  if (!object && globals_find(address, &global))
    print_global(address, &global);
  else if (object || thread_owning(address, &owner))
    print_stack_address(address, object);
  else if (heap_block_near(address, &block))
    describe_block(address, &block);
}

static void print_word(uintptr_t word, bool faulty) {
  output("%s0x%012lx: ", faulty ? "=>" : "  ", word);
  if (!sys_readable(word)) {
    output("(inaccessible)\n");
    return;
  }
  for (int i = 0; i < 8; i++) output("%02x ", ((const uint8_t *)word)[i]);
  uint64_t tag = tag_at(word);
  uintptr_t bad = poison_find(word, 8);
  if (!poison_in_band && bad == word)
    output(" poison: %s", kinds[poison_kind_at(word)].label ?: "unknown");
  else if (poison_in_band && is_tag(tag))
    output(" token: %s", kinds[kind_of(tag)].label ?: "unknown");
  else if (bad == word)
    output(" header of a heap block");
  else if (bad)
    output(" %lu bytes of data, then padding", bad - word);
  output("\n");
}

void describe_words(uintptr_t address) {
  uintptr_t middle = align_down(address, 8);
  output("Words around the buggy address:\n");
  for (long i = -6; i <= 6; i++) print_word(middle + 8 * i, i == 0);
}
