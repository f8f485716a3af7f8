/* The part of UBSan's interface for monitors that the runtime uses. */
#ifndef RETTOKEN_REPORT_UBSAN_H
#define RETTOKEN_REPORT_UBSAN_H

/* The type of __ubsan_get_current_report_data. */
typedef void ubsan_describer(const char **check, const char **message, const char **file,
                             unsigned *line, unsigned *column, char **address);

/* The type of __sanitizer_set_death_callback. */
typedef void ubsan_death_setter(void (*callback)(void));

#endif
