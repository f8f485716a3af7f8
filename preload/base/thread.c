#include "base/thread.h"

#include "base/lock.h"
#include "base/window.h"

THREAD_LOCAL struct thread this_thread;

static struct lock lock;
static struct thread *threads; /* under the lock; without the main thread */
static struct thread *main_thread;
static unsigned last_number, ended_count;

void thread_init(void) {
  this_thread.stack = window.stack;
  main_thread = &this_thread;
}

unsigned thread_next_number(void) { return __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED); }

static struct creation {
  unsigned number;
  uint32_t stack_id;
} creations[4096];

void thread_note_creation(unsigned number, uint32_t stack_id) {
  if (stack_id) creations[number % COUNT_OF(creations)] = (struct creation){number, stack_id};
}

uint32_t thread_creation(unsigned number) {
  struct creation creation = creations[number % COUNT_OF(creations)];
  return creation.number == number ? creation.stack_id : 0;
}

void thread_register(unsigned number, struct range stack) {
  this_thread.number = this_thread.owner = number;
  this_thread.stack = stack;
  lock_take(&lock);
  this_thread.next = threads;
  if (threads) threads->previous = &this_thread;
  threads = &this_thread;
  lock_release(&lock);
}

void thread_unregister(void) {
  lock_take(&lock);
  *(this_thread.previous ? &this_thread.previous->next : &threads) = this_thread.next;
  if (this_thread.next) this_thread.next->previous = this_thread.previous;
  lock_release(&lock);
  __atomic_add_fetch(&ended_count, 1, __ATOMIC_RELAXED);
}

unsigned thread_count_others(void) {
  return __atomic_load_n(&last_number, __ATOMIC_RELAXED) -
         __atomic_load_n(&ended_count, __ATOMIC_RELAXED);
}

bool thread_owning(uintptr_t address, struct thread *found) {
  *found = this_thread;
  if (range_has(found->stack, address)) return true;
  *found = (struct thread){.stack = window.stack};
  if (range_has(found->stack, address)) return true;
  lock_take(&lock);
  struct thread *thread = threads;
  while (thread && !range_has(thread->stack, address)) thread = thread->next;
  if (thread) *found = *thread;
  lock_release(&lock);
  return thread != NULL;
}

void thread_for_each(void (*visit)(const struct thread *)) {
  if (main_thread) visit(main_thread);
  lock_take(&lock);
  for (const struct thread *thread = threads; thread; thread = thread->next) visit(thread);
  lock_release(&lock);
}

void thread_forget_others(void) {
  lock = (struct lock){LOCK_FREE};
  this_thread.previous = this_thread.next = NULL;
  ended_count = last_number;
  threads = this_thread.number ? &this_thread : NULL;
}
