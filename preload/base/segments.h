/* Finds loaded executables and libraries, here called images, and makes their read-only parts
 * writable. */
#ifndef RETTOKEN_BASE_SEGMENTS_H
#define RETTOKEN_BASE_SEGMENTS_H

#include "base/sys.h"

#include <link.h>

struct image {
  uintptr_t bias;
  const ElfW(Phdr) * headers;
  size_t count;
  struct range extent;
  bool is_executable;
  size_t tls_module_id; /* 0 if it has no thread-local variables */
};

/* Finds the loaded file that holds `address`. */
bool image_holding(uintptr_t address, struct image *image);

/* From the start of its first executable segment to the end of its last; empty if it has none. */
struct range image_code(const struct image *image);

struct range libc_code(void);

/* Makes the pages of `range` writable, or gives them back the protection that they were loaded
 * with. The image must have been relocated. */
bool image_set_writable(const struct image *image, struct range range, bool writable);

#endif
