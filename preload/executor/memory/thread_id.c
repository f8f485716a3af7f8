#include "executor/memory/thread_id.h"

#include "base/proc_maps.h"

#include <pthread.h>
#include <sys/mman.h>

/* The thread's id is in the first part of glibc's descriptor. */
enum { DESCRIPTOR_BYTES = 1024, WRITE_LOCKED = 3, KIND_BITS = 3 };

static int *places[64];
static size_t place_count;
static int old_id;

static void add(int *place) {
  if (place_count < COUNT_OF(places)) places[place_count++] = place;
}

/* Only recursive and error-checking mutexes compare their owner with the caller's id. */
static bool is_held_mutex(const pthread_mutex_t *candidate) {
  const struct __pthread_mutex_s *mutex = &candidate->__data;
  int kind = mutex->__kind & KIND_BITS;
  return mutex->__owner == old_id && mutex->__lock == 1 && mutex->__nusers == 1 &&
         (kind == PTHREAD_MUTEX_RECURSIVE || kind == PTHREAD_MUTEX_ERRORCHECK) &&
         (mutex->__count != 0) == (kind == PTHREAD_MUTEX_RECURSIVE);
}

static bool is_held_rwlock(const pthread_rwlock_t *candidate) {
  const struct __pthread_rwlock_arch_t *lock = &candidate->__data;
  return lock->__cur_writer == old_id && lock->__readers == WRITE_LOCKED &&
         lock->__wrphase_futex == 1 && lock->__writers_futex == 1;
}

static void search_page(uintptr_t page, void *data) {
  const struct range *range = data;
  for (uintptr_t at = page; at < page + PAGE_BYTES; at += 8) {
    if (*(const int *)at != old_id) continue;
    uintptr_t mutex = at - offsetof(pthread_mutex_t, __data.__owner);
    uintptr_t rwlock = at - offsetof(pthread_rwlock_t, __data.__cur_writer);
    if ((range_covers(*range, mutex, sizeof(pthread_mutex_t)) && is_held_mutex((void *)mutex)) ||
        (range_covers(*range, rwlock, sizeof(pthread_rwlock_t)) && is_held_rwlock((void *)rwlock)))
      add((int *)at);
  }
}

static bool search_mapping(const struct mapping *mapping, void *pagemap) {
  struct range range = mapping->range;
  if (mapping_is_tracked(mapping) && (mapping->protection & PROT_READ) && !mapping->wiped)
    maps_for_each_page(*(long *)pagemap, range, PAGES_PRIVATE, search_page, &range);
  return true;
}

void thread_id_find_copies(int thread_id) {
  old_id = thread_id;
  place_count = 0;
  int *descriptor = (int *)pthread_self();
  for (size_t i = 0; i < DESCRIPTOR_BYTES / sizeof(int); i += 2)
    if (descriptor[i] == old_id) add(&descriptor[i]);
  long pagemap = maps_open_pagemap();
  if (pagemap >= 0) maps_for_each_inherited(search_mapping, &pagemap);
  SYS(close, pagemap);
}

void thread_id_update_copies(int thread_id) {
  for (size_t i = 0; i < place_count; i++) *places[i] = thread_id;
}
