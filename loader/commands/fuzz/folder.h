/* A campaign's output folder, and the records in it of where its command runs. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_FOLDER_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_FOLDER_H

/* Fails if the path is there, but is a folder that cannot be read, or lies in one. */
void require_readable(const char *folder);

/* Locks the output folder against other campaigns until we exit. Returns a descriptor for
 * `output_record_place`. */
int output_claim(const char *output);

/* Records what the fuzzers do not: where the command's relative paths start, and its libraries. */
void output_record_place(const char *output, int claim);

/* Restores the LD_LIBRARY_PATH of the last session. Otherwise a resumed campaign might go on with
 * the system's unchecked copy of a library. */
void output_restore_library_path(const char *output);

#endif
