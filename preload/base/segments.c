#include "base/segments.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <sys/mman.h>

struct search {
  uintptr_t address;
  struct image *image;
  size_t seen;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  struct range extent = {UINTPTR_MAX, 0};
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &info->dlpi_phdr[i];
    if (header->p_type != PT_LOAD) continue;
    extent.start = lesser(extent.start, info->dlpi_addr + header->p_vaddr);
    extent.end = greater(extent.end, info->dlpi_addr + header->p_vaddr + header->p_memsz);
  }
  *search->image = (struct image){info->dlpi_addr, info->dlpi_phdr,     info->dlpi_phnum,
                                  extent,          search->seen++ == 0, info->dlpi_tls_modid};
  return extent.end && range_has(extent, search->address);
}

bool image_holding(uintptr_t address, struct image *image) {
  struct search search = {address, image, 0};
  return dl_iterate_phdr(visit, &search) != 0;
}

bool image_set_writable(const struct image *image, struct range range, bool writable) {
  int error = errno;
  bool done = true;
  for (const ElfW(Phdr) *header = image->headers; header < image->headers + image->count;
       header++) {
    uintptr_t start = image->bias + header->p_vaddr, end = start + header->p_memsz;
    if (header->p_type == PT_GNU_RELRO)
      end = align_down(end, PAGE_BYTES);
    else if (header->p_type != PT_LOAD || (header->p_flags & PF_W))
      continue;
    start = greater(start, range.start);
    end = lesser(end, range.end);
    if (start >= end) continue;
    start = align_down(start, PAGE_BYTES);
    int protection =
        PROT_READ | (header->p_flags & PF_X ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0);
    done &= mprotect((void *)start, end - start, protection) == 0;
  }
  errno = error;
  return done;
}

struct range image_code(const struct image *image) {
  struct range code = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr) *header = image->headers; header < image->headers + image->count;
       header++) {
    if (header->p_type != PT_LOAD || !(header->p_flags & PF_X)) continue;
    code.start = lesser(code.start, image->bias + header->p_vaddr);
    code.end = greater(code.end, image->bias + header->p_vaddr + header->p_memsz);
  }
  return code.end ? code : (struct range){0, 0};
}

struct range libc_code(void) {
  struct image libc;
  /* This needs an address inside libc. That of a function could be a PLT stub's in the executable,
   * but the version string is surely libc's. */
  return image_holding((uintptr_t)gnu_get_libc_version(), &libc) ? image_code(&libc)
                                                                 : (struct range){0, 0};
}
