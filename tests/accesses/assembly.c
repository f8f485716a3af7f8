#include "rows.h"
struct large {
  char bytes[4096];
};
ROW(4, int got; __asm__ volatile("movl %1, %0" : "=r"(got) : "m"(*(int *)p)))
ROW(8, __asm__ volatile("movq $1, %[to]" : [to] "=m"(*(long *)p)))
ROW(6, __asm__ volatile("1: lock; incw %0" : "+m"(((short *)p)[2])))
ROW(16, __asm__ volatile("movups %0, %%xmm0" : : "m"(*(char (*)[16])p) : "xmm0"))
ROW(4, __asm__ volatile("movl $1, %0" : "=r"(*(int *)p)))
ROW(1, __asm__ volatile("testb $1, %0" : : "m"(*(struct large *)p)))
ROW(0, __asm__ volatile("" : "+m"(*p), "+m"(*(struct large *)p) : "m"(*(char (*)[])p)))
ROW(0, __asm__ volatile("prefetcht0 %0; clflush %0\n\tnopl %0 # movb %0" : : "m"(*p)))
ROW(0, char *got; __asm__ volatile("leaq %1, %0" : "=r"(got) : "m"(*p)))
ROW(0, __asm__ volatile("jmp 1f; incb %0; 1:" : "+m"(*p)))
ROW(0, long n = 0; __asm__ volatile("rep stosb" : "=m"(*p), "+c"(n), "+D"(p)))
