/* The option files=discard, which takes back what each run has done to files. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_DISCARD_H
#define RETTOKEN_EXECUTOR_DISCARD_DISCARD_H

/* Adds the layer, if the option asks for it. */
void discard_start(void);

#endif
