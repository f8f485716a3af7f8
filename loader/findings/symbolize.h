/* Names the frames of a report whose run cannot be repeated. It uses the runtime's own symbolizer,
 * libbacktrace, so that the names and the bug's id are those that a replay would give. */
#ifndef RETTOKEN_LOADER_FINDINGS_SYMBOLIZE_H
#define RETTOKEN_LOADER_FINDINGS_SYMBOLIZE_H

/* The report with functions, files and lines for the program's own frames, as a new string. The
 * modules must be the files that made the report. */
char *symbolize_report(const char *report);

#endif
