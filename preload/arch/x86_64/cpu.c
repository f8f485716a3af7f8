#include "arch/x86_64/cpu.h"

bool cpu_has_avx2;

void cpu_init(void) {
  __builtin_cpu_init();
  cpu_has_avx2 = __builtin_cpu_supports("avx2");
}
