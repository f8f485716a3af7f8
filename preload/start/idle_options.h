/* Tells the user of options that were written for another sanitizer and do nothing here. */
#ifndef RETTOKEN_START_IDLE_OPTIONS_H
#define RETTOKEN_START_IDLE_OPTIONS_H

/* Gives at most one message, and none under a fuzzer. Call once the program's mode is known. */
void idle_options_warn(void);

#endif
