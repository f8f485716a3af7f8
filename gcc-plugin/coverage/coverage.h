// The feedback that guides a fuzzer: edge counters, progress in comparisons, and a dictionary.
#ifndef RETTOKEN_PLUGIN_COVERAGE_COVERAGE_H
#define RETTOKEN_PLUGIN_COVERAGE_COVERAGE_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Reads an allow or deny list, or reports why it cannot.
bool read_list(const char *path, bool allows);
// Whether the allow and deny lists let the function have coverage.
bool lists_permit(function *fn);
// The patterns of all the lists, without their comments and spacing.
std::string lists_as_text();

// For each function, before it gets any check.
void add_coverage(function *fn);
void add_to_code_hash(function *fn);

// For the unit, at its end: these write out what its functions have added up to.
void finish_dictionary();
void finish_code_hash();

} // namespace rettoken

#endif
