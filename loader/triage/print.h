/* The list of bugs, for people and for programs. docs/campaigns.md describes the formats. */
#ifndef RETTOKEN_LOADER_TRIAGE_PRINT_H
#define RETTOKEN_LOADER_TRIAGE_PRINT_H

#include "triage/bugs.h"

#include <stdio.h>

void print_text(FILE *out, const struct bugs *bugs);
void print_json(FILE *out, const struct bugs *bugs, const struct recipe *recipe);
void print_sarif(FILE *out, const struct bugs *bugs);

#endif
