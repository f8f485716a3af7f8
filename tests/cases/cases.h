// Helpers for the cases, in C and C++. tests/test_cases.py explains the header directives.
#pragma once
#include <stdio.h>
#include <stdlib.h>

// The optimiser neither inlines such a function nor learns anything about it.
#define OPAQUE __attribute__((noipa, unused))
#define CHECK(condition)                                                                           \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _Exit(2)))

OPAQUE static char *hide(const volatile void *pointer) { return (char *)pointer; }

// Writes every byte with a checked store.
OPAQUE static void fill(void *start, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)start)[i] = 1;
}

// Trips over any token left on the dead stack. The frame is unchecked, so nothing clears it first.
OPAQUE __attribute__((no_sanitize_address)) static void sweep(void) {
  char area[16384];
  fill(area, sizeof area);
}

// Calls `innermost` below several frames that hold every kind of stack redzone.
OPAQUE static void nest(int depth, void (*innermost)(void)) {
  char fixed[45], variable[depth + 3];
  {
    char ended[70];
    fill(ended, sizeof ended);
  }
  fill(variable, sizeof variable);
  fill(__builtin_alloca(depth + 9), depth + 9);
  depth ? nest(depth - 1, innermost) : innermost();
  fill(fixed, sizeof fixed);
}
