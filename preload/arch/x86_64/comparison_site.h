/* Finds the comparison sites of rettoken-abi.h in a program's code, and switches them. */
#ifndef RETTOKEN_ARCH_COMPARISON_SITE_H
#define RETTOKEN_ARCH_COMPARISON_SITE_H

#include "common/range.h"

/* The next site whose thunk lies in `code` from `*cursor` on, or 0. The site lies there too. */
uintptr_t comparison_site_next(struct range code, uintptr_t *cursor);

/* This writes one byte, so other threads may be running the code. */
void comparison_site_switch(uintptr_t site, bool on);

/* What a site and its thunk have pushed. */
struct site_arguments {
  uint64_t description, second, first;
  uintptr_t return_address;
};

/* A site that is on calls this, by way of comparison_entry.S. It is defined in coverage/. */
void comparisons_tell_site(const struct site_arguments *arguments);

#endif
