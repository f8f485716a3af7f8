/* Linked into a program for -fsanitize=leak. Where the runtime sees this symbol, the option
 * detect_leaks is on by default. */
const char __rettoken_detects_leaks = 1;
