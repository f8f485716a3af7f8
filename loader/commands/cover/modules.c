#include "commands/cover/modules.h"

#include "line-tables.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <stdlib.h>

#define REBUILD                                                                                    \
  "compile all of it again with this rettoken-gcc, and keep the sections " LINE_TABLES_SECTION     \
  " and " LINE_NAMES_SECTION

static void read_module(struct module *module, struct graph *graph) {
  struct elf_file file = elf_file_open(module->path);
  struct tables tables = {
      section_find(&file, LINE_TABLES_SECTION), section_find(&file, LINE_NAMES_SECTION),
      section_address(&file, "rettoken_edges"), module->count, module->counters};
  module->has_tables = tables.tables.size;
  if (module->has_tables && section_find(&file, "rettoken_edges").size != module->count)
    fail(STATUS_FAILED, "%s has changed since it was loaded; try again", module->path);
  uint64_t end = tables.address + module->count;
  if (tables.address % LEDGER_PAGE || sections_overlap(&file, end, -end % LEDGER_PAGE))
    fail(STATUS_FAILED,
         "the linker did not give the section rettoken_edges of %s whole pages; leave it and "
         "rettoken_after_edges out of any linker script, or link with -fuse-ld=bfd",
         module->path);
  if (!tables_read(&tables, graph))
    fail(STATUS_FAILED, "the line tables of %s are damaged; " REBUILD, module->path);
  graph_link(graph);
  elf_file_close(&file);
}

struct module *modules_find(struct modules *modules, const char *path, size_t count) {
  for (struct module *module = modules->first; module; module = module->next)
    if (module->count == count && file_is(module->path, path)) return module;
  struct module *module = checked(malloc(sizeof *module));
  *module = (struct module){.path = format("%s", path),
                            .count = count,
                            .counters = checked(calloc(count, sizeof *module->counters)),
                            .next = modules->first};
  progress_clear();
  read_module(module, &modules->graph);
  return modules->first = module;
}

void modules_require_tables(const struct modules *modules, const char *program) {
  if (!modules->first)
    fail(STATUS_FAILED,
         "%s ran no code with rettoken's coverage; build it, or its libraries, with rettoken-gcc "
         "and without coverage=none",
         program);
  if (!modules->graph.routines.size)
    fail(STATUS_FAILED, "%s has no line tables; " REBUILD, modules->first->path);
  for (const struct module *module = modules->first; module; module = module->next)
    if (!module->has_tables || module->ran_unknown_code)
      note("warning: %s%s has no line tables, and is left out; " REBUILD,
           module->has_tables ? "some code in " : "", module->path);
}
