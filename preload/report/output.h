/* Where a report's text goes. One thread at a time may use it. */
#ifndef RETTOKEN_REPORT_OUTPUT_H
#define RETTOKEN_REPORT_OUTPUT_H

/* Takes text_add's formats. */
void output(const char *format, ...) __attribute__((format(printf, 1, 2)));
void output_flush(void);

/* Until output_forget, text is only collected. */
void output_hold(void);

/* All that has been written. */
const char *output_text(void);
void output_forget(void);

/* Sends reports to a descriptor, unless log_path is set. */
void output_use_descriptor(int fd);

#endif
