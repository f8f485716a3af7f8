/* Checks a printf format, the strings that it prints and the counts that it stores. */
#ifndef RETTOKEN_INTERCEPT_LIBC_PRINTF_FORMAT_H
#define RETTOKEN_INTERCEPT_LIBC_PRINTF_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

/* `arguments` stays unread. Checking ends at a conversion that is not standard, since the program
 * may have registered it with any arguments at all. */
void check_printf(const char *format, va_list arguments);
void check_wprintf(const wchar_t *format, va_list arguments);

#endif
