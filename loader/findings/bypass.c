#include "findings/bypass.h"

#include "util/util.h"

#include <string.h>

bool bypass_is_large_request(const char *report) {
  return report && strstr(report, " bytes reaches malloc_limit_mb=");
}

bool bypass_repeats_large_request(const struct finding *finding) {
  return is_one_of(finding->kind, TIMEOUT_KIND "|" OUT_OF_MEMORY_KIND "|ABRT|fuzz-target-exited");
}
