#include "commands/cover/ledger.h"

#include "line-tables.h"
#include "util/shared_memory.h"
#include "util/util.h"

#include <errno.h>
#include <string.h>

struct place {
  struct module *module;
  uint64_t *words;
};

void ledger_open(struct job_ledger *ledger) {
  *ledger = (struct job_ledger){0};
  if (!(ledger->memory = shared_memory_make(LEDGER_BYTES, &ledger->id)))
    fail(STATUS_FAILED, "no System V shared memory for the counters: %s; try fewer jobs with -j",
         strerror(errno));
}

void ledger_announce(const struct job_ledger *ledger) {
  set_variable(LEDGER_VARIABLE, format("%d", ledger->id));
}

/* The program can write to the ledger, so each entry is copied and checked. */
static void add_new_places(struct job_ledger *ledger, struct modules *modules) {
  size_t count = __atomic_load_n(&ledger->memory->count, __ATOMIC_SEQ_CST);
  if (count > LEDGER_MODULES)
    fail(STATUS_FAILED, "the runs load more than %d instrumented files, or %d MB of counters",
         LEDGER_MODULES, LEDGER_BYTES >> 20);
  for (size_t i = BUFFER_COUNT(&ledger->places, struct place); i < count; i++) {
    /* A process that a run has left behind may be at work on it. */
    if (!__atomic_load_n(&ledger->memory->entries[i].size, __ATOMIC_SEQ_CST)) return;
    struct ledger_entry entry = ledger->memory->entries[i];
    if (entry.offset % LEDGER_PAGE || (uint64_t)entry.offset + entry.size > LEDGER_BYTES ||
        !memchr(entry.path, 0, sizeof entry.path))
      fail(STATUS_FAILED, "a run has overwritten the counters; `rettoken check` may say which");
    BUFFER_PUSH(&ledger->places, struct place, modules_find(modules, entry.path, entry.size),
                (uint64_t *)((char *)ledger->memory + entry.offset));
  }
}

static void collect_module(const struct place *place, struct buffer *nodes) {
  struct module *module = place->module;
  for (size_t start = 0; start < module->count; start += sizeof *place->words) {
    uint64_t *word = &place->words[start / sizeof *word], counts = *word;
    if (!counts) continue;
    *word = 0;
    for (size_t i = start; counts && i < module->count; i++, counts >>= 8) {
      if (!(counts & 0xff)) continue;
      module->ran_unknown_code |= !module->counters[i].has_table;
      if (module->counters[i].node) BUFFER_PUSH(nodes, void *, module->counters[i].node);
    }
  }
}

void ledger_collect(struct job_ledger *ledger, struct modules *modules, struct buffer *nodes) {
  add_new_places(ledger, modules);
  BUFFER_EACH(&ledger->places, struct place, place) { collect_module(place, nodes); }
}
