#include "report/output.h"

#include "base/options.h"
#include "base/sys.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>

static char buffer[128 << 10];
static struct text text = {buffer, 0, sizeof buffer};
static size_t flushed;
static int descriptor = 2;

void output(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&text, format, arguments);
  va_end(arguments);
}

static bool log_path_is(const char *name) {
  return memcmp(options.log_path, name, strlen(name) + 1) == 0;
}

void output_flush(void) {
  const char *start = buffer + flushed;
  size_t size = text.length - flushed;
  flushed = text.length;
  long file = -1;
  if (!log_path_is("") && !log_path_is("stderr") && !log_path_is("stdout")) {
    char name[OPTION_PATH_MAX + 16];
    struct text path = text_on(name, sizeof name);
    text_add(&path, "%s.%ld", options.log_path, SYS(getpid, 0));
    file = SYS(open, name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    /* A report that cannot go to its file is not lost. */
    static const char complaint[] = "rettoken: cannot write to log_path; check its folder\n";
    if (file < 0 && start == buffer) sys_write_all(descriptor, complaint, sizeof complaint - 1);
  }
  sys_write_all(file >= 0 ? (int)file : log_path_is("stdout") ? 1 : descriptor, start, size);
  if (file >= 0) SYS(close, file);
}

const char *output_text(void) { return buffer; }

void output_forget(void) {
  text = text_on(buffer, sizeof buffer);
  flushed = 0;
}

void output_use_descriptor(int fd) { descriptor = fd; }
