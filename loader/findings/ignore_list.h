/* The list of known bugs' places that the user gives with --ignore, in the format of the runtime's
 * option `ignore`. */
#ifndef RETTOKEN_LOADER_FINDINGS_IGNORE_LIST_H
#define RETTOKEN_LOADER_FINDINGS_IGNORE_LIST_H

/* The lines of an ignore file, as a new string. Fails if it cannot be read, or has a bad line. */
char *ignore_list_read(const char *path);

/* The lines for a value of --ignore: files and bugs' ids, separated by commas. The ids are looked
 * up in `results`, which are paths for `known_bugs_file`, up to a null pointer. */
char *ignore_list_lines(const char *value, const char *const *results);

/* The same, written to a scratch file, whose path it returns. */
const char *ignore_list_file(const char *value, const char *triage_folder);

#endif
