#include "engines/afl/afl.h"

#include "base/process.h"
#include "common/syscall.h"
#include "common/text.h"
#include "engines/afl/cmplog.h"
#include "engines/afl/memory.h"
#include "engines/afl/protocol.h"

#include <fcntl.h>

static bool has_started_us(void) { return process_variable("__AFL_SHM_ID") != NULL; }

static bool wants_server(void) {
  return SYS(fcntl, CONTROL_FD, F_GETFD) >= 0 && SYS(fcntl, STATUS_FD, F_GETFD) >= 0;
}

static const char *instance_folder(void) {
  return process_variable("__AFL_OUT_DIR") ?: process_variable("AFL_CUSTOM_INFO_OUT");
}

static bool is_input_name(const char *name) {
  static const char *const stems[] = {".cur_input", ".afl-showmap-temp-", ".afl-tmin-temp-",
                                      ".afl-analyze-temp-"};
  for (size_t i = 0; i < COUNT_OF(stems); i++)
    if (text_starts_with(name, stems[i])) return true;
  return false;
}

const struct engine afl_engine = {
    .has_started_us = has_started_us,
    .wants_server = wants_server,
    .instance_folder = instance_folder,
    .is_input_name = is_input_name,
    .shares_input_file = afl_shares_input_file,
    .attach_map = afl_attach_map,
    .attach_input = afl_attach_input,
    .attach_comparison_log = afl_attach_comparison_log,
    .greet = afl_greet,
    .await_request = afl_await_request,
    .send_pid = afl_send_pid,
    .send_status = afl_send_status,
    .descriptors = {CONTROL_FD, STATUS_FD},
    .lifeline = STATUS_FD,
    .no_server_setting = "AFL_NO_FORKSRV=1",
};
