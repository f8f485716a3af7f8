/* Coverage for a file that was built without the plugin, by patches to its code in memory. */
#ifndef RETTOKEN_LOADER_REWRITE_SOFTWARE_H
#define RETTOKEN_LOADER_REWRITE_SOFTWARE_H

#include "elf/file.h"
#include "util/buffer.h"

/* Adds the parts for an ELF file to the plan, and describes them in `image`. Returns why the file
 * cannot be patched, or NULL. */
const char *software_plan(const struct elf_file *file, struct buffer *plan,
                          struct plan_image *image);

#endif
