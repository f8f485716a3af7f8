#include "doctor/checks.h"

#include "common.h"
#include "files.h"
#include "machine.h"

#include <cpuid.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LEAST_DESCRIPTORS = 256, HYPERVISOR_BIT = 31 };

static void check_setting(const char *topic, const char *trouble, const char *otherwise) {
  if (trouble)
    diagnose(HEALTH_WARNING, topic, "%s. `rettoken fuzz` starts in spite of it", trouble);
  else
    diagnose(HEALTH_OK, topic, "%s", otherwise);
}

static rlim_t limit_on(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void check_limits(void) {
  static const struct {
    int resource;
    char letter;
  } memory[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}};
  bool clear = true;
  for (size_t i = 0; i < LENGTH_OF(memory); i++) {
    rlim_t limit = limit_on(memory[i].resource);
    if (limit == RLIM_INFINITY) continue;
    clear = false;
    diagnose(HEALTH_WARNING, "limits",
             "ulimit -%c is %lu MB, and the runtime reserves gigabytes that it does not use; run "
             "`ulimit -%c unlimited`",
             memory[i].letter, limit >> 20, memory[i].letter);
  }
  const char *overcommit = file_line("/proc/sys/vm/overcommit_memory");
  if (overcommit && is_one_of(overcommit, "2")) {
    clear = false;
    diagnose(HEALTH_WARNING, "limits",
             "vm.overcommit_memory is 2, so memory that is only reserved counts as used; root can "
             "set it to 0");
  }
  if (limit_on(RLIMIT_NOFILE) < LEAST_DESCRIPTORS)
    diagnose(HEALTH_FAILED, "limits",
             "ulimit -n is %lu, and AFL talks on descriptors 198 and 199; run `ulimit -n 1024`",
             limit_on(RLIMIT_NOFILE));
  else if (clear)
    diagnose(HEALTH_OK, "limits", "%u core%s; enough address space and descriptors",
             machine_cores(), plural(machine_cores()));
}

static const char *absent_hardware(void) {
  unsigned a, b, c, d;
  if (__get_cpuid(1, &a, &b, &c, &d) && c >> HYPERVISOR_BIT)
    return "this virtual machine does not pass it through";
  return "this processor or kernel does not offer it";
}

/* Opens the event on this process, switched off. Returns why it cannot, or NULL. */
static const char *obstacle_to(struct perf_event_attr event) {
  event.size = sizeof event;
  event.disabled = event.exclude_kernel = event.exclude_hv = 1;
  long fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd >= 0) {
    close((int)fd);
    return NULL;
  }
  int error = errno;
  const char *paranoia = file_line("/proc/sys/kernel/perf_event_paranoid"), *cause;
  if (error == EACCES || error == EPERM)
    cause = format("kernel.perf_event_paranoid (%s) or a container's seccomp filter forbids it",
                   paranoia ?: "unknown");
  else if (error == ENOSYS)
    cause = "the kernel has no perf events, or a sandbox hides them";
  else if (error == EBUSY)
    cause = "another tracer holds it";
  else
    cause = absent_hardware();
  return format("%s (perf_event_open: %s)", cause, strerror(error));
}

static const char *obstacle_to_bts(void) {
  const char *type = file_line("/sys/bus/event_source/devices/intel_bts/type");
  if (type) return obstacle_to((struct perf_event_attr){.type = strtoul(type, NULL, 10)});
  const char *meltdown = file_line("/sys/devices/system/cpu/vulnerabilities/meltdown");
  return format("%s (no intel_bts PMU)",
                !__builtin_cpu_is("intel")            ? "only Intel processors have it"
                : meltdown && strstr(meltdown, "PTI") ? "page table isolation turns it off"
                                                      : absent_hardware());
}

static void report_tracer(const char *name, const char *obstacle) {
  diagnose(HEALTH_NOTE, name, "%s%s; rettoken cannot use it yet in any case",
           obstacle ? "absent: " : "present", obstacle ?: "");
}

void check_system(void) {
  check_setting("core_pattern", machine_core_pattern_trouble(), "crashes go to no other program");
  check_setting("governor", machine_governor_trouble(), "no CPU governor holds the clock back");
  check_limits();
  report_tracer("LBR",
                obstacle_to((struct perf_event_attr){
                    .type = PERF_TYPE_HARDWARE,
                    .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
                    .sample_period = 10000,
                    .sample_type = PERF_SAMPLE_BRANCH_STACK,
                    .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY}));
  report_tracer("BTS", obstacle_to_bts());
}
