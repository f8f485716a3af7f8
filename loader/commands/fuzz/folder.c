#include "commands/fuzz/folder.h"

#include "engines/afl/folders.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

void require_readable(const char *folder) {
  if (access(folder, is_folder(folder) ? R_OK | X_OK : F_OK) != 0 && errno == EACCES)
    fail(STATUS_FAILED,
         "%s is unreadable: %s; check its permissions, and those of the folders above it", folder,
         strerror(errno));
}

int output_claim(const char *output) {
  const char *record = format("%s/" DIRECTORY_RECORD, output);
  int fd = folder_make(output) ? open(record, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (fd < 0) fail(STATUS_FAILED, "cannot write to %s: %s", output, strerror(errno));
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail(STATUS_FAILED, "another campaign is running in %s; stop it, or choose another -o", output);
  campaign_remove_stale_lock(output);
  return fd;
}

void output_record_place(const char *output, int claim) {
  if (ftruncate(claim, 0) != 0 || dprintf(claim, "%s", path_in(NULL, ".")) < 0)
    fail(STATUS_FAILED, "cannot write to %s: %s", output, strerror(errno));
  const char *record = format("%s/" LIBRARY_PATH_RECORD, output),
             *value = getenv("LD_LIBRARY_PATH");
  if (value && *value)
    file_write(record, format("%s\n", value));
  else
    unlink(record);
}

void output_restore_library_path(const char *output) {
  const char *recorded = campaign_library_path(output);
  if (!recorded || getenv("LD_LIBRARY_PATH")) return;
  note("LD_LIBRARY_PATH is %s, as when the campaign last ran", recorded);
  set_variable("LD_LIBRARY_PATH", recorded);
}
