#include "engines/libfuzzer/start.h"

#include "base/cfi.h"
#include "base/process.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "common/options.h"
#include "common/text.h"
#include "coverage/modules.h"
#include "engines/libfuzzer/choice.h"
#include "engines/libfuzzer/input.h"
#include "engines/libfuzzer/library/host.h"
#include "report/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EXPORT struct libfuzzer_host __rettoken_libfuzzer_host;
static const struct libfuzzer_library *library; /* NULL until it is loaded */

/* libFuzzer cannot forget a module, so it must never be unloaded. */
static void keep_loaded(const struct rettoken_module *module) {
  Dl_info info;
  if (dladdr(module, &info)) dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void libfuzzer_add_module(const struct rettoken_module *module) {
  struct image image;
  if (!library || module->edges == module->edges_end || !image_holding((uintptr_t)module, &image))
    return;
  if (!image.is_executable) keep_loaded(module);
  library->add_module(module, image_code(&image));
}

/* The cold part of a function has an unwind entry of its own, which starts with the frame made. */
static uintptr_t function_entered_by(uintptr_t pc) {
  uintptr_t function = unwind_function_holding(pc + 1);
  struct cfi_rule rule = cfi_rule_at(function);
  return rule.base == CFI_SP && rule.frame_offset == sizeof(void *) ? function : 0;
}

static void fill_in_host(struct rettoken_harness *harness) {
  __rettoken_libfuzzer_host = (struct libfuzzer_host){
      .harness = harness,
      .test = input_run,
      .listen = comparisons_listen,
      .function_entered_by = function_entered_by,
      .is_in_runtime = symbols_in_runtime,
      .reports_signal = {[SIGSEGV] = options.handle_segv,
                         [SIGBUS] = options.handle_sigbus,
                         [SIGFPE] = options.handle_sigfpe,
                         [SIGILL] = options.handle_sigill,
                         [SIGABRT] = options.handle_abort},
      .memcmp = real_find("memcmp"),
      .memcpy = real_find("memcpy"),
      .memmem = real_find("memmem"),
      .memmove = real_find("memmove"),
      .memset = real_find("memset"),
  };
}

/* Whether the folder of `file` holds the library; `path` gets its name there. */
static bool lies_beside(const char *file, char path[PATH_MAX]) {
  struct text text = text_on(path, PATH_MAX);
  text_add(&text, "%.*s" RETTOKEN_LIBFUZZER_FILE, (int)(text_file_name(file) - file), file);
  return access(path, F_OK) == 0;
}

static const struct libfuzzer_library *load_library(void) {
  char path[PATH_MAX], program[PATH_MAX] = "";
  Dl_info runtime;
  SYS(readlink, "/proc/self/exe", program, sizeof program - 1);
  if (!(dladdr((const void *)&library, &runtime) && lies_beside(runtime.dli_fname, path)) &&
      !(program[0] && lies_beside(program, path)))
    return NULL;
  thread_begin_exemption();
  void *handle = dlopen(path, RTLD_NOW);
  thread_end_exemption();
  const struct libfuzzer_library *found =
      handle ? dlsym(handle, "__rettoken_libfuzzer_library") : NULL;
  if (!found) sys_fatal("cannot load libFuzzer: %s; install rettoken again", dlerror());
  return found;
}

/* Whether the command only runs some files once, as ClusterFuzz does to reproduce a crash. */
static bool only_replays(char **argv) {
  bool has_file = false;
  for (struct stat status; *++argv;) {
    if (libfuzzer_is_flag_among(*argv, "runs|timeout|rss_limit_mb")) continue;
    if (stat(*argv, &status) != 0 || S_ISDIR(status.st_mode)) return false;
    has_file = true;
  }
  return has_file;
}

static void do_without_library(char **argv) {
  static const char remedy[] =
      "install the Debian package libclang-rt-dev (libclang-rt-14-dev on Debian 12), then "
      "configure and install rettoken again; on another machine, copy " RETTOKEN_LIBFUZZER_FILE
      " beside the program";
  if (!only_replays(argv)) sys_fatal("this needs libFuzzer, which is missing; %s", remedy);
  message_warn("libFuzzer is missing, so its flags do nothing, and each file runs once; %s",
               remedy);
}

/* A mistyped flag would turn a campaign into a replay that succeeds. */
static void warn_of_flags(char **argv) {
  while (*++argv)
    if (**argv == '-' && (*argv)[1] != '-' && (*argv)[1] && !libfuzzer_is_flag(*argv))
      message_warn("%s is no flag of libFuzzer's, so nothing is fuzzed; -help=1 lists them", *argv);
}

void libfuzzer_warn_if_idle(void) {
  if (options.engine != ENGINE_LIBFUZZER || process.by_libfuzzer) return;
  if (process.fuzzed)
    message_warn("engine=libfuzzer does nothing under another fuzzer");
  else if (!process_variable(LIBFUZZER_CHILD_VARIABLE))
    message_warn("engine=libfuzzer does nothing here; link a harness with rettoken-gcc "
                 "-fsanitize=fuzzer");
}

void libfuzzer_take_over(struct rettoken_harness *harness, int argc, char **argv) {
  if (!process.by_libfuzzer) {
    if (libfuzzer_is_asked_for(argv))
      sys_fatal("this program hides __rettoken_harness, which libFuzzer needs; list that symbol as "
                "global in its version script");
    if (!process.fuzzed && argc) warn_of_flags(argv);
    return;
  }
  fill_in_host(harness);
  if (!(library = load_library())) {
    do_without_library(argv);
    return;
  }
  for (size_t i = 0; i < modules.count; i++)
    if (module_is_loaded(modules.items[i])) libfuzzer_add_module(modules.items[i]);
  setenv(LIBFUZZER_CHILD_VARIABLE, "1", true);
  exit(library->run(argc, argv));
}
