/* The bugs and the unconfirmed suspects, for people and for programs. docs/triage.md describes
 * the formats. */
#ifndef RETTOKEN_LOADER_FINDINGS_PRINT_H
#define RETTOKEN_LOADER_FINDINGS_PRINT_H

#include "findings/bugs.h"
#include "findings/suspect_inputs.h"
#include "target/invocation.h"

#include <stdio.h>

#define UNCONFIRMED_KIND "unconfirmed-suspect"
#define UNREPRODUCED_TEXT "seen while fuzzing, but does not reproduce"
#define AFTER_IGNORED_TEXT "came after an ignored error, which may have caused it"

void print_text(FILE *out, const struct bugs *bugs, const struct unconfirmed_groups *unconfirmed);
void print_json(FILE *out, const struct bugs *bugs, const struct unconfirmed_groups *unconfirmed,
                const struct invocation *invocation);
void print_sarif(FILE *out, const struct bugs *bugs, const struct unconfirmed_groups *unconfirmed);

#endif
