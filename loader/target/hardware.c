#include "target/hardware.h"

#include "util/files.h"
#include "util/util.h"

#include <cpuid.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PMUS "/sys/bus/event_source/devices/"

enum { HYPERVISOR_BIT = 31 };

/* 0 if the file is missing. */
static unsigned number_in(const char *path) {
  const char *line = file_line(path);
  return line ? strtoul(line, NULL, 10) : 0;
}

static const char *absence(void) {
  unsigned a, b, c, d;
  if (__get_cpuid(1, &a, &b, &c, &d) && c >> HYPERVISOR_BIT)
    return "this virtual machine does not pass it through";
  return "this processor or kernel does not offer it";
}

static const char *absence_of_bts(void) {
  const char *meltdown = file_line("/sys/devices/system/cpu/vulnerabilities/meltdown");
  if (meltdown && strstr(meltdown, "PTI")) return "page table isolation (PTI) turns it off";
  return __builtin_cpu_is("intel") ? absence() : "only Intel processors have it";
}

/* Why the kernel denied access. A perf_event_paranoid of up to 2 lets users trace their own
 * programs, but BTS leaks kernel addresses, and so needs 1 or less. */
static const char *prohibition(enum coverage_source source) {
  const char *level = file_line("/proc/sys/kernel/perf_event_paranoid");
  long most = source == COVERAGE_BTS ? 1 : 2;
  if (level && strtol(level, NULL, 10) > most)
    return format("kernel.perf_event_paranoid is %s, and must be %ld or less", level, most);
  return "a container's seccomp filter or a security module forbids it";
}

static const char *cause_of(struct perf_failure failure, enum coverage_source source) {
  if (is_one_of(failure.call, "mmap"))
    return failure.error == EPERM || failure.error == ENOMEM
               ? "ulimit -l and kernel.perf_event_mlock_kb leave no room for its buffer"
               : "the kernel gives it no buffer";
  switch (failure.error) {
  case EACCES:
  case EPERM: return prohibition(source);
  case ENOSYS: return "the kernel has no perf events, or a container hides them";
  case EBUSY: return "another tracer holds it; LBR and BTS exclude each other";
  case ENOENT: return format("no PMU: %s", absence());
  case EINVAL: return "it needs Linux 5.13 or later, and an LBR that can filter branches";
  default: return absence();
  }
}

const char *hardware_try(enum coverage_source source, struct plan_hardware *found,
                         struct perf *perf, const struct sink *sink) {
  /* A processor with two kinds of core has a PMU for each. */
  unsigned depth = number_in(PMUS "cpu/caps/branches") ?: number_in(PMUS "cpu_core/caps/branches");
  bool has_depth = depth >= LBR_LEAST_DEPTH && depth <= LBR_MOST_DEPTH;
  *found =
      (struct plan_hardware){has_depth ? depth : LBR_MOST_DEPTH, number_in(PMUS "intel_bts/type")};
  if (source == COVERAGE_BTS && !found->bts_type)
    return format("%s (no intel_bts PMU)", absence_of_bts());
  /* Try even if the LBR's depth is unknown, since the kernel's error gives the user a better
   * reason. */
  struct perf_failure failure = perf_start(perf, source, *found, &options, 0, sink);
  if (failure.call)
    return format("%s (%s: %s)", cause_of(failure, source), failure.call, strerror(failure.error));
  if (source == COVERAGE_BTS || has_depth) return NULL;
  perf_finish(perf);
  return "its depth is not in " PMUS "cpu/caps/branches; a container may hide that file";
}

static bool nothing_is_traced(uintptr_t address) {
  (void)address;
  return false;
}

struct plan_hardware hardware_require(enum coverage_source source) {
  struct plan_hardware found = {0};
  if (source != COVERAGE_LBR && source != COVERAGE_BTS) return found;
  struct perf perf;
  struct sink sink = {.is_traced = nothing_is_traced, .counts = &(struct trace_counts){0}};
  const char *obstacle = hardware_try(source, &found, &perf, &sink);
  if (obstacle)
    fail(STATUS_FAILED, "cannot use %s: %s; --coverage=software works on any machine",
         source == COVERAGE_LBR ? "LBR" : "BTS", obstacle);
  perf_finish(&perf);
  return found;
}
