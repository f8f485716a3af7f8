/* The processes that a server forks. A run lasts until each has ended or waits too, and it fails
 * if one of them does. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_FAMILY_H
#define RETTOKEN_EXECUTOR_SOCKETS_FAMILY_H

#include "executor/sockets/calls.h"

void family_start(void);
/* In any process, before a run. Children of earlier runs end at their next system call. */
void family_clear(void);
/* In the process that has the run. */
void family_begin_run(void);
/* Has the children of the start-up or the run end. */
void family_dismiss(void);

/* Whether this is the process that was started, or the one that has the run. */
bool family_is_head(void);
bool family_has_had_children(void);
/* Ends a child whose run is over. */
void family_check_dismissal(void);

/* To the program, the head keeps the id that it had in the start-up. These convert an id. */
int family_real_id(int id);
int family_known_id(int id);

/* Makes a call that forks, and has the child watched. */
long family_fork(struct call *call);
/* Call before one that starts a child in this process's memory, as vfork does. */
void family_note_spawn(void);
/* Whether the caller is such a child, whose calls must leave the layer's notes alone. */
bool family_is_spawned_child(void);

/* The process, or with 0 the caller, may end from now on without that being a failure. */
void family_excuse(int id);
/* The same if the caller is about to get this signal, unless that tells of a fault. */
void family_expect_signal(int signal);
/* Call before executing a program, and with false if that fails. */
void family_note_execution(bool is_underway);
/* Notes which children have ended, and how. Call before the program reaps one. */
void family_review(void);
/* In the head: ends the process as a failure if a child has failed. */
void family_pass_on_failure(void);

/* A process is idle once it has looked at all its waits, and no process has worked since. Call this
 * before looking, and pass its result to family_look. */
unsigned family_begin_looking(bool has_worked);
void family_note_working(void);

/* A spawned child, or one from the start-up, counts as working for as long as it lives. This takes
 * a nap if there is one. */
bool family_spawned_child_works(void);

enum family_state { FAMILY_WORKS, FAMILY_AWAITS_TIMEOUT, FAMILY_IS_DONE };
/* For a process that has found nothing to do: what all of them are doing. It takes a nap if one of
 * them works. */
enum family_state family_look(unsigned activity, bool awaits_timeout);
void family_nap(int milliseconds);

/* For the start-up: a child waits for the client, which only the head can be given. */
void family_note_child_listens(void);
bool family_child_listens(void);

#endif
