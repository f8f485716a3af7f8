/* The bugs and the unconfirmed suspects, for people and for programs. docs/campaigns.md describes
 * the formats. */
#ifndef RETTOKEN_LOADER_FINDINGS_PRINT_H
#define RETTOKEN_LOADER_FINDINGS_PRINT_H

#include "findings/bugs.h"
#include "findings/suspect_inputs.h"
#include "target/invocation.h"

#include <stdio.h>

#define DOUBT_KIND "unconfirmed-suspect"
#define UNREPRODUCED_TEXT "seen while fuzzing, but does not reproduce"

void print_text(FILE *out, const struct bugs *bugs, const struct doubts *doubts);
void print_json(FILE *out, const struct bugs *bugs, const struct doubts *doubts,
                const struct recipe *recipe);
void print_sarif(FILE *out, const struct bugs *bugs, const struct doubts *doubts);

#endif
