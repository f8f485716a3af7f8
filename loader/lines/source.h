/* The program's source: its files, and those of their lines and functions that have code. Each is
 * here once, however often it was inlined, instantiated or linked. */
#ifndef RETTOKEN_LOADER_LINES_SOURCE_H
#define RETTOKEN_LOADER_LINES_SOURCE_H

#include "util/buffer.h"

#include <stdbool.h>

/* A run's number, from 1 on. A field of this type holds the last run of which something was true,
 * so nothing needs clearing between runs. */
typedef size_t run_stamp;

struct tally {
  size_t inputs; /* that have reached it */
  run_stamp last;
};

struct source_file {
  const char *path;
  struct buffer lines, functions; /* of pointers; in order after `source_sort` */
  struct source_file *next;
};

struct source_line {
  struct source_file *file;
  unsigned number;
  struct tally tally;
  run_stamp on_stack; /* of the run's report */
  size_t search;      /* see frontier.c */
};

struct source_function {
  struct source_line *heading;
  const char *name;
  struct tally tally;
};

/* Starts zeroed, but for `root`. */
struct source {
  const char *root;    /* where relative paths start */
  struct buffer files; /* of pointers to those that have lines */
  struct source_file *all_files;
  void *names, *lines, *functions;
};

/* These three add what is not there yet. Two paths to one file give the same. */
struct source_file *source_file(struct source *source, const char *path);
struct source_line *source_line(struct source *source, struct source_file *file, unsigned number);
struct source_function *source_function(struct source *source, struct source_line *heading,
                                        const char *name);

/* NULL if the line has no code. */
struct source_line *source_find_line(struct source *source, const char *path, unsigned number);

/* Orders the files by path and their contents by line. */
void source_sort(struct source *source);

void source_free(struct source *source);

#endif
