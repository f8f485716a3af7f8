#include "elf/file.h"

#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_header(const unsigned char *bytes, size_t size) {
  return size >= sizeof(Elf64_Ehdr) && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

struct elf_file elf_file_from_memory(unsigned char *bytes, size_t size) {
  struct elf_file file = {.bytes = bytes, .size = size};
  if (!has_header(bytes, size)) return file;
  /* libelf turns a file down if one of these bytes is wrong, though Linux runs it all the same. So
   * libelf gets to see the values that Linux assumes. */
  file.class = bytes[EI_CLASS];
  bytes[EI_CLASS] = ELFCLASS64;
  bytes[EI_DATA] = ELFDATA2LSB;
  bytes[EI_VERSION] = EV_CURRENT;
  elf_version(EV_CURRENT);
  file.handle = elf_memory((char *)bytes, size);
  gelf_getehdr(file.handle, &file.header);
  return file;
}

struct elf_file elf_file_open(const char *path) {
  struct stat status;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0 || fstat(fd, &status) != 0)
    fail(STATUS_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
  void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (bytes == MAP_FAILED) return (struct elf_file){0};
  if (mprotect(bytes, EI_NIDENT, PROT_READ | PROT_WRITE) != 0)
    fail(STATUS_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
  struct elf_file file = elf_file_from_memory(bytes, status.st_size);
  file.mapped = true;
  return file;
}

void elf_file_close(struct elf_file *file) {
  elf_end(file->handle);
  if (file->mapped) munmap(file->bytes, file->size);
  *file = (struct elf_file){0};
}

bool elf_file_is_x86_64(const struct elf_file *file) {
  return file->class == ELFCLASS64 && file->header.e_machine == EM_X86_64;
}

bool elf_file_has(const struct elf_file *file, uint64_t offset, uint64_t size) {
  return offset <= file->size && size <= file->size - offset;
}

Elf_Data *elf_file_table(const struct elf_file *file, uint64_t offset, uint64_t size,
                         Elf_Type type) {
  if (!elf_file_has(file, offset, size)) return NULL;
  return elf_getdata_rawchunk(file->handle, (int64_t)offset, size, type);
}

/* gelf_getphdr would give no header at all of a table that is cut short. */
bool elf_file_segment(const struct elf_file *file, size_t index, GElf_Phdr *segment) {
  uint64_t offset = file->header.e_phoff + index * sizeof *segment;
  const Elf_Data *data = elf_file_table(file, offset, sizeof *segment, ELF_T_PHDR);
  if (data) memcpy(segment, data->d_buf, sizeof *segment);
  return data;
}
