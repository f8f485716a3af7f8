#include "findings/kinds.h"

#include "util/util.h"

#include <fnmatch.h>

/* A report that a campaign kept has only UBSan's message, so that has to tell. */
static const struct {
  const char *message, *kind;
} checks[] = {
    {"signed integer overflow*", "signed-integer-overflow"},
    {"unsigned integer overflow*", "unsigned-integer-overflow"},
    {"negation of * cast to an unsigned type*", "signed-integer-overflow"},
    {"negation of *", "unsigned-integer-overflow"},
    {"division of * by -1 *", "signed-integer-overflow"},
    {"division by zero*", "integer-divide-by-zero"},
    {"shift exponent *", "shift-exponent"},
    {"left shift of *", "shift-base"},
    {"index * out of bounds *", "out-of-bounds-index"},
    {"* is outside the range of representable values*", "float-cast-overflow"},
    {"applying *offset *", "pointer-overflow"},
    {"pointer index expression *", "pointer-overflow"},
    {"* of unsigned offset *", "pointer-overflow"},
    {"null pointer passed as argument *", "invalid-null-argument"},
    {"null pointer returned from *", "invalid-null-return"},
    {"* null pointer of type *", "null-pointer-use"},
    {"* misaligned address *", "misaligned-pointer-use"},
    {"* with insufficient space *", "insufficient-object-size"},
    {"* which does not point to an object of type *", "dynamic-type-mismatch"},
    {"load of value * for type '*[bB]ool'*", "invalid-bool-load"},
    {"load of value *", "invalid-enum-load"},
    {"variable length array bound *", "non-positive-vla-index"},
    {"passing zero to *", "invalid-builtin-use"},
    {"execution reached an unreachable *", "unreachable-call"},
    {"execution reached the end of *", "missing-return"},
};

const char *kind_to_list(const struct finding *finding) {
  if (!finding->message) return finding->kind;
  /* Its message is the same as for integers. */
  if (is_one_of(finding->check, "float-divide-by-zero")) return finding->check;
  for (size_t i = 0; i < LENGTH_OF(checks); i++)
    if (fnmatch(checks[i].message, finding->message, 0) == 0) return checks[i].kind;
  return *finding->check ? finding->check : finding->kind;
}
