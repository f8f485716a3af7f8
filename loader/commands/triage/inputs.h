/* The inputs to replay. The list is kept in a file, so its length costs no memory. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_INPUTS_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_INPUTS_H

#include "commands/triage/settings.h"
#include "util/arguments.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum input_role {
  INPUT_CRASH = 'c',   /* expected to fail, so a clean run is worth a note */
  INPUT_HANG = 'h',    /* a fuzzer gave up on it, though it may only be slow */
  INPUT_CORPUS = 'q',  /* expected to run cleanly */
  INPUT_SUSPECT = 's', /* the runtime saved it; `count` leaves these out */
};

/* Starts zeroed, but for `whole_queue`. */
struct inputs {
  bool whole_queue; /* otherwise only the seeds, whose crashes afl-fuzz does not save */
  size_t count;
  size_t added;         /* with the suspects */
  const char *campaign; /* the first output folder that was named, or NULL */
  char *instance;       /* of those that the inputs come from, the last to have started; or NULL */
  struct arguments reports;          /* that the runtime kept in the campaigns; see kept.h */
  struct arguments slow;             /* inputs that libFuzzer only remarked on */
  struct campaign_settings settings; /* of the first campaign that has any */
  bool has_leaks, has_out_of_memory; /* some inputs may have been saved for that */
  size_t unreadable_count; /* of folders; each is on the list, to be named among what was skipped */
  const char *unreadable;  /* the first of them, or NULL */
  int unreadable_error;

  FILE *list;
  time_t instance_start;
  bool has_seeds;
  char *path;
  size_t capacity;
};

/* Takes a campaign, an instance, a folder of inputs, or an input. Fails if it does not exist. */
void inputs_add(struct inputs *inputs, const char *path);

/* Takes a file on which a run has failed, or timed out. */
void inputs_add_failure(struct inputs *inputs, const char *path, bool timed_out);

/* Takes the suspects in a folder, if it exists. */
void inputs_add_suspects(struct inputs *inputs, const char *folder);

/* Takes a file with a path on each line; "-" is stdin. */
void inputs_add_list(struct inputs *inputs, const char *path);

/* After the last addition: the next path, good until the next call; NULL at the end. */
const char *inputs_next(struct inputs *inputs, enum input_role *role);

#endif
