/* The kind under which a finding is listed. */
#ifndef RETTOKEN_LOADER_FINDINGS_KINDS_H
#define RETTOKEN_LOADER_FINDINGS_KINDS_H

#include "findings/report.h"

/* That of its report, but for a finding of UBSan's the check that failed. The signature keeps to
 * UBSAN_KIND, so an id does not depend on how well the check is recognised. */
const char *kind_to_list(const struct finding *finding);

#endif
