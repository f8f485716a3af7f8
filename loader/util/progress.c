#include "util/progress.h"

#include "util/child.h"
#include "util/util.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80, REDRAW_MS = 100 };

static bool shown;

bool progress_is_visible(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && is_one_of(terminal, "dumb"));
}

void progress_show(const char *text) {
  if (!progress_is_visible()) return;
  struct winsize size = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  fprintf(stderr, "\r%.*s\033[K", (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1, text);
  shown = true;
}

void progress_bar(const char *label, size_t done, size_t total) {
  static const char full[] = "##############################";
  static uint64_t next_draw;
  if (!total || (shown && clock_now() < next_draw)) return;
  next_draw = clock_now() + REDRAW_MS;
  int width = sizeof full - 1;
  char *text = format("%-11s [%-*.*s] %zu/%zu", label, width, (int)(done * width / total), full,
                      done, total);
  progress_show(text);
  free(text);
}

void progress_clear(void) {
  if (shown) fputs("\r\033[K", stderr);
  shown = false;
}
