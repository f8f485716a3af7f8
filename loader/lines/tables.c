#include "lines/tables.h"

#include "util/util.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Once it has met damage, all that it reads is 0. */
struct reader {
  const unsigned char *at, *end;
  bool damaged;
};

struct scope {
  struct source_file *file;
  struct source_function *function;
};

struct table {
  const struct tables *module;
  struct source *source;
  struct reader reader;
  struct counter *counters;
  size_t counter_count, scope_count;
  struct scope *scopes;
};

static uint64_t damage(struct reader *reader) {
  reader->at = reader->end;
  reader->damaged = true;
  return 0;
}

static size_t rest_of(const struct reader *reader) { return reader->end - reader->at; }

static uint64_t read_fixed(struct reader *reader, size_t size) {
  if (rest_of(reader) < size) return damage(reader);
  uint64_t value = 0;
  memcpy(&value, reader->at, size);
  reader->at += size;
  return value;
}

/* A LEB128 number, which must be below `limit`. */
static unsigned read_number(struct reader *reader, uint64_t limit) {
  uint64_t value = 0, byte = 0x80;
  for (unsigned shift = 0; shift < 32 && (byte & 0x80); shift += 7)
    value |= ((byte = read_fixed(reader, 1)) & 0x7f) << shift;
  return (byte & 0x80) || value >= limit || value > UINT_MAX ? damage(reader) : value;
}

/* The number of items that follow, each of at least a byte. */
static unsigned read_count(struct reader *reader) { return read_number(reader, rest_of(reader)); }

static const char *read_name(struct table *table) {
  struct section names = table->module->names;
  uint64_t offset = read_fixed(&table->reader, sizeof(uint32_t));
  if (names.bytes && offset < names.size && memchr(names.bytes + offset, 0, names.size - offset))
    return (const char *)names.bytes + offset;
  damage(&table->reader);
  return "";
}

static void read_scope(struct table *table, struct scope *scope) {
  const char *name = read_name(table), *home = read_name(table), *file = read_name(table);
  unsigned line = read_number(&table->reader, UINT_MAX);
  struct source *source = table->source;
  if (table->reader.damaged) return;
  scope->file = source_file(source, file);
  if (*name)
    scope->function =
        source_function(source, source_line(source, source_file(source, home), line), name);
}

static void *new_array(size_t count, size_t size) {
  return count ? checked(calloc(count, size)) : NULL;
}

static void read_node(struct table *table, struct routine *routine, size_t index) {
  struct reader *reader = &table->reader;
  struct node *node = &routine->nodes[index];
  node->routine = routine;
  size_t counter = read_number(reader, table->counter_count + 1);
  if ((node->has_counter = counter != 0)) table->counters[counter - 1].node = node;
  size_t dominator = read_number(reader, index ?: 1);
  if (index) node->dominator = &routine->nodes[dominator];
  if (read_number(reader, 2)) node->callee_id = read_fixed(reader, sizeof node->callee_id);

  node->successor_count = read_count(reader);
  node->successors = new_array(node->successor_count, sizeof *node->successors);
  for (size_t i = 0; i < node->successor_count; i++) {
    unsigned code = read_number(reader, 2 * routine->count);
    node->successors[i] = (struct successor){code / 2, code % 2};
  }
  size_t count = read_count(reader);
  node->mentions = new_array(count, sizeof *node->mentions);
  for (size_t i = 0; i < count; i++) {
    size_t scope = read_number(reader, table->scope_count);
    unsigned line = read_number(reader, UINT_MAX);
    if (reader->damaged) return;
    node->mentions[node->mention_count++] = (struct mention){
        source_line(table->source, table->scopes[scope].file, line), table->scopes[scope].function};
  }
}

static bool read_table(const struct tables *module, struct reader text, struct graph *graph) {
  struct table table = {module, &graph->source, text, NULL, 0, 0, NULL};
  struct reader *reader = &table.reader;
  uint64_t address = read_fixed(reader, sizeof address);
  uint64_t first = address - module->address;
  uint64_t id = read_fixed(reader, sizeof id);
  if (reader->damaged) return false;
  if (address < module->address) return true; /* the linker has dropped the counters */
  if (first >= module->count) return false;
  table.counters = module->counters + first;
  table.counter_count = read_number(reader, module->count - first + 1);
  table.scope_count = read_count(reader);
  size_t count = read_count(reader);
  if (!count) return false;

  table.scopes = new_array(table.scope_count, sizeof *table.scopes);
  for (size_t i = 0; i < table.scope_count; i++) read_scope(&table, &table.scopes[i]);
  struct routine *routine = checked(calloc(1, sizeof *routine + count * sizeof *routine->nodes));
  routine->id = id;
  routine->count = count;
  for (size_t i = 0; i < count; i++) read_node(&table, routine, i);
  for (size_t i = 0; i < table.counter_count; i++) table.counters[i].has_table = true;
  BUFFER_PUSH(&graph->routines, void *, routine);
  free(table.scopes);
  return !reader->damaged && !rest_of(reader);
}

bool tables_read(const struct tables *module, struct graph *graph) {
  if (!module->tables.bytes) return true;
  struct reader reader = {module->tables.bytes, module->tables.bytes + module->tables.size, false};
  while (rest_of(&reader)) {
    size_t size = read_fixed(&reader, sizeof(uint32_t));
    if (reader.damaged || size > rest_of(&reader) ||
        !read_table(module, (struct reader){reader.at, reader.at + size, false}, graph))
      return false;
    reader.at += size;
  }
  return true;
}
