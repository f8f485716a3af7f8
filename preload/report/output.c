#include "report/output.h"

#include "base/sys.h"
#include "common/options.h"
#include "common/text.h"

#include <fcntl.h>
#include <string.h>

static char buffer[128 << 10];
static struct text text = {buffer, 0, sizeof buffer};
static size_t flushed;
static int descriptor = 2;
static bool held, log_failed;

void output(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&text, format, arguments);
  va_end(arguments);
}

static bool log_path_is(const char *name) {
  return memcmp(options.log_path, name, strlen(name) + 1) == 0;
}

/* False if log_path names a place that cannot take the text. */
static bool write_to_log(const char *start, size_t size) {
  if (log_path_is("stdout")) return sys_write_all(1, start, size);
  char name[OPTION_PATH_MAX + 16];
  struct text path = text_on(name, sizeof name);
  text_add(&path, "%s.%ld", options.log_path, SYS(getpid, 0));
  long file = SYS(open, name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return false;
  bool written = sys_write_all((int)file, start, size);
  SYS(close, file);
  return written;
}

void output_flush(void) {
  if (held || flushed == text.length) return;
  if (!log_failed && !log_path_is("") && !log_path_is("stderr") &&
      !write_to_log(buffer + flushed, text.length - flushed)) {
    message_warn("cannot write to log_path=%s, so the report goes to stderr; check its folder and "
                 "its disk",
                 options.log_path);
    log_failed = true;
    flushed = 0; /* the log may have had the report's start */
  }
  if (log_failed || log_path_is("") || log_path_is("stderr"))
    sys_write_all(descriptor, buffer + flushed, text.length - flushed);
  flushed = text.length;
}

void output_hold(void) { held = true; }

const char *output_text(void) { return buffer; }

void output_forget(void) {
  text = text_on(buffer, sizeof buffer);
  flushed = 0;
  held = log_failed = false;
}

void output_use_descriptor(int fd) { descriptor = fd; }
