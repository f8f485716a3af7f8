/* The runtime fills fresh memory with one byte value, and suspects any load that sees it. To tell
 * such a load from one of real data that has the same value, a replay changes the fill: fresh
 * memory follows, and real data does not. Call these in the child. */
#ifndef RETTOKEN_LOADER_REPLAY_FILLS_H
#define RETTOKEN_LOADER_REPLAY_FILLS_H

/* Sets a fill whose every bit differs from the usual one. */
void fill_use_opposite(void);

/* Sets the fill that occurs least often in the input file. */
void fill_use_rare(const char *input);

#endif
