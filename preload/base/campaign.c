#include "base/campaign.h"

#include "base/engine.h"
#include "base/sys.h"

#include <string.h>
#include <sys/stat.h>

struct campaign campaign;

void campaign_add_absolute(struct text *text, const char *path) {
  if (path[0] != '/' && SYS(getcwd, text->start, text->capacity) > 0) {
    text->length = strlen(text->start);
    text_add(text, "/");
  }
  text_add(text, "%s", path);
}

static bool is_pipe(int fd) {
  struct stat status;
  return SYS(fstat, fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

void campaign_find(void) {
  if (is_pipe(engine->descriptors[0]) && is_pipe(engine->descriptors[1]))
    campaign.fuzzer = (int)SYS(getppid, 0);
  SYS(getcwd, campaign.first_folder, sizeof campaign.first_folder);
  const char *folder = engine->instance_folder();
  struct text text = text_on(campaign.instance, sizeof campaign.instance);
  if (folder && folder[0]) campaign_add_absolute(&text, folder);
}
