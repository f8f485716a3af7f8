/* Which mode the program was built in. */
#ifndef RETTOKEN_BASE_MODE_H
#define RETTOKEN_BASE_MODE_H

const char *mode_name(void);

#endif
