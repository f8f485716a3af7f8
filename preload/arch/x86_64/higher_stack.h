#ifndef RETTOKEN_ARCH_X86_64_HIGHER_STACK_H
#define RETTOKEN_ARCH_X86_64_HIGHER_STACK_H

#include <stdint.h>

/* Like sys_call_on_stack, but unwinders take the change of stacks for a signal's frame. */
long call_on_higher_stack(void *argument, long (*function)(void *), uintptr_t top);

#endif
