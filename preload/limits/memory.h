/* The options hard_rss_limit_mb and malloc_limit_mb. */
#ifndef RETTOKEN_LIMITS_MEMORY_H
#define RETTOKEN_LIMITS_MEMORY_H

void memory_limit_init(void);

/* A thread that starts once the program has asked for much memory may be the one to touch it. */
void memory_limit_begin_thread(void);
void memory_limit_end_thread(void);
void memory_limit_after_fork(void);

/* Call before an exit. It does not return if the run is past the limit. */
void memory_limit_refuse_exit(void);

#endif
