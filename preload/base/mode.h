/* Which mode the program was built in. */
#ifndef RETTOKEN_BASE_MODE_H
#define RETTOKEN_BASE_MODE_H

/* For a program with parts in several modes, that of the highest rank in modes.def. */
const char *mode_name(void);

#endif
