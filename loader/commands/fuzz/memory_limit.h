/* The memory that one run of a campaign may use. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_MEMORY_LIMIT_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_MEMORY_LIMIT_H

/* In megabytes: libFuzzer's default, or less if that many runs at once would not fit. */
unsigned long memory_limit_default(unsigned jobs);

/* The value of --memory-limit, in megabytes. Fails if it is not one. */
unsigned long memory_limit_parse(const char *text);

#endif
