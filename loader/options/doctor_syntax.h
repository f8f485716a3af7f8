/* The options of `rettoken doctor`. */
#ifndef RETTOKEN_LOADER_OPTIONS_DOCTOR_SYNTAX_H
#define RETTOKEN_LOADER_OPTIONS_DOCTOR_SYNTAX_H

#include "options/syntax.h"

enum { DOCTOR_INPUT, DOCTOR_SOCKET };

extern const struct syntax doctor_syntax;

#endif
