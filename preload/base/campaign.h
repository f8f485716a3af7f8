/* The fuzzer that started this process, and its folders.
 *
 * afl-fuzz gives each of its instances a folder, OUT/NAME. What all instances share lies beside
 * those folders, in OUT. */
#ifndef RETTOKEN_BASE_CAMPAIGN_H
#define RETTOKEN_BASE_CAMPAIGN_H

#include "common/text.h"

#include <limits.h>

struct campaign {
  int fuzzer;              /* its process id; 0 unless it expects a fork server of this process */
  char instance[PATH_MAX]; /* absolute; empty if the fuzzer names no folder */
  char first_folder[PATH_MAX]; /* the current one when the process started */
};
extern struct campaign campaign;

/* Call under a fuzzer, before the program can change its folder or close its descriptors. */
void campaign_find(void);

/* Starts an empty text with `path`, after the current folder if it is relative. */
void campaign_add_absolute(struct text *text, const char *path);

#endif
