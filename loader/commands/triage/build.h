/* Tells whether a kept report comes from the build that is being triaged. A report holds only
 * offsets into files, and in another build those belong to other functions and lines. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_BUILD_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_BUILD_H

#include "findings/report.h"
#include "target/invocation.h"
#include "util/arguments.h"

#include <stdint.h>

struct build {
  struct arguments files; /* the program, and then its libraries other than the C and C++ ones */
  uint64_t hash;          /* of their contents, in any order */
  int64_t changed;        /* when one was last written or moved, in nanoseconds since 1970 */
  bool incomplete;        /* one cannot be read */
  bool named;             /* the user named the program, so it may not be the campaign's */
};

struct build build_of_program(const struct invocation *invocation, bool named);

/* `report` is the path of the finding's report. A report does not name its build, so at first the
 * files' times must tell. The answer goes to the file `record` as a hash of the build, which
 * survives a copy of the folder and a rebuild that changes nothing. */
bool build_made_report(const struct build *program, const char *report, const char *record,
                       const struct finding *finding);

#endif
