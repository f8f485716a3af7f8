#include "lines/source.h"

#include "util/util.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct name {
  char *text;
  struct source_file *file;
};

static int order(uintptr_t a, uintptr_t b) { return (a > b) - (a < b); }

static int by_text(const void *a, const void *b) {
  return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

static int by_place(const void *first, const void *second) {
  const struct source_line *a = first, *b = second;
  return order((uintptr_t)a->file, (uintptr_t)b->file) ?: order(a->number, b->number);
}

static int by_heading(const void *first, const void *second) {
  const struct source_function *a = first, *b = second;
  return by_place(a->heading, b->heading) ?: strcmp(a->name, b->name);
}

static void *find(const void *key, void *const *tree, int (*compare)(const void *, const void *)) {
  void **found = tfind(key, tree, compare);
  return found ? *found : NULL;
}

static void *add_copy(const void *item, size_t size, void **tree,
                      int (*compare)(const void *, const void *)) {
  void *copy = memcpy(checked(malloc(size)), item, size);
  checked(tsearch(copy, tree, compare));
  return copy;
}

/* Takes "." and ".." out of an absolute path, by its text alone. */
static void tidy_path(char *path) {
  char *out = path;
  for (const char *in = path; *(in += strspn(in, "/"));) {
    size_t length = strcspn(in, "/");
    if (length == 2 && after(in, "..")) {
      out = memrchr(path, '/', out - path) ?: path;
    } else if (length != 1 || *in != '.') {
      *out++ = '/';
      out = (char *)memmove(out, in, length) + length;
    }
    in += length;
  }
  *out = 0;
}

static char *true_path(const struct source *source, const char *path) {
  char *whole = format("%s/%s", *path == '/' ? "" : source->root, path);
  char *real = realpath(whole, NULL);
  if (real)
    free(whole);
  else
    tidy_path(whole);
  return real ?: whole;
}

struct source_file *source_file(struct source *source, const char *path) {
  const struct name *known = find(&(struct name){(char *)path, NULL}, &source->names, by_text);
  if (known) return known->file;
  struct name real = {true_path(source, path), NULL};
  if ((known = find(&real, &source->names, by_text))) {
    free(real.text);
  } else {
    real.file = checked(malloc(sizeof *real.file));
    *real.file = (struct source_file){.path = real.text, .next = source->all_files};
    source->all_files = real.file;
    known = add_copy(&real, sizeof real, &source->names, by_text);
  }
  if (strcmp(known->text, path) != 0)
    add_copy(&(struct name){format("%s", path), known->file}, sizeof real, &source->names, by_text);
  return known->file;
}

struct source_line *source_line(struct source *source, struct source_file *file, unsigned number) {
  struct source_line key = {.file = file, .number = number};
  struct source_line *line = find(&key, &source->lines, by_place);
  if (line) return line;
  line = add_copy(&key, sizeof key, &source->lines, by_place);
  if (!file->lines.size) BUFFER_PUSH(&source->files, void *, file);
  BUFFER_PUSH(&file->lines, void *, line);
  return line;
}

struct source_function *source_function(struct source *source, struct source_line *heading,
                                        const char *name) {
  struct source_function key = {.heading = heading, .name = name};
  struct source_function *function = find(&key, &source->functions, by_heading);
  if (function) return function;
  key.name = format("%s", name);
  function = add_copy(&key, sizeof key, &source->functions, by_heading);
  BUFFER_PUSH(&heading->file->functions, void *, function);
  return function;
}

struct source_line *source_find_line(struct source *source, const char *path, unsigned number) {
  struct source_line key = {.file = source_file(source, path), .number = number};
  return find(&key, &source->lines, by_place);
}

static int by_path(const void *a, const void *b) {
  return strcmp(((const struct source_file *)a)->path, ((const struct source_file *)b)->path);
}

static int by_pointee(const void *a, const void *b, void *context) {
  int (**compare)(const void *, const void *) = context;
  return (*compare)(*(void *const *)a, *(void *const *)b);
}

static void sort(struct buffer *pointers, int (*compare)(const void *, const void *)) {
  if (pointers->size)
    qsort_r(pointers->bytes, BUFFER_COUNT(pointers, void *), sizeof(void *), by_pointee,
            (void *)&compare);
}

void source_sort(struct source *source) {
  BUFFER_EACH(&source->files, struct source_file *, file) {
    sort(&(*file)->lines, by_place);
    sort(&(*file)->functions, by_heading);
  }
  sort(&source->files, by_path);
}

static void free_name(void *name) {
  free(((struct name *)name)->text);
  free(name);
}

static void free_function(void *function) {
  free((void *)((struct source_function *)function)->name);
  free(function);
}

void source_free(struct source *source) {
  tdestroy(source->functions, free_function);
  tdestroy(source->lines, free);
  tdestroy(source->names, free_name);
  for (struct source_file *file; (file = source->all_files);) {
    source->all_files = file->next;
    buffer_free(&file->lines);
    buffer_free(&file->functions);
    free(file);
  }
  buffer_free(&source->files);
}
