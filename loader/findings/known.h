/* The bugs of an earlier triage, read back from its bugs.json. */
#ifndef RETTOKEN_LOADER_FINDINGS_KNOWN_H
#define RETTOKEN_LOADER_FINDINGS_KNOWN_H

#include "findings/bugs.h"

/* The file of results that `path` stands for: itself, or that of a results folder or a campaign. */
const char *known_bugs_file(const char *path);

/* The bugs in that file, the ignored ones too. Of each it gives what names it, its frames, and in
 * `input` its kept input if that still exists. Fails if the file is not a result of triage. */
struct bugs known_bugs_read(const char *file);

/* Lines for an ignore file that name a bug's place as narrowly as possible, as a new string. `id`
 * may also be a former id, or the name of the bug's folder. NULL if the last triage into that
 * folder had no such bug. Fails if the bug's place has no name. */
char *known_bug_ignore_lines(const char *triage_folder, const char *id);

#endif
