/* rettoken-gcc and rettoken-g++: run COMPILER with the plugin and without GCC's own ASan. What a
 * link needs is in link.specs. */
#include "util/arguments.h"
#include "util/mode_names.h"
#include "util/util.h"
#include "wrappers/clang_flags.h"
#include "wrappers/data_provider.h"
#include "wrappers/sanitizers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
  struct arguments passed;                      /* what GCC gets of the user's command */
  const char *mode;                             /* from the command, or NULL */
  bool unchecked;                               /* -fno-sanitize=address */
  bool fuzzing_build;                           /* -fsanitize=fuzzer or fuzzer-no-link */
  bool fuzzer_main;                             /* -fsanitize=fuzzer */
  bool detects_leaks;                           /* -fsanitize=leak */
  struct arguments ignorelists, coverage_lists; /* Clang's flags, under their current names */
};

/* Takes what rettoken provides or replaces out of a -fsanitize= or -fno-sanitize= list. */
static void take_sanitizers(struct request *request, const char *list, bool on) {
  char *rest = checked(strdup(list));
  for (const char *name; (name = strsep(&rest, ","));) {
    if (is_one_of(name, "address")) {
      request->unchecked = !on;
    } else if (is_one_of(name, "fuzzer|fuzzer-no-link")) {
      request->fuzzing_build = on;
      if (is_one_of(name, "fuzzer")) request->fuzzer_main = on;
    } else if (is_one_of(name, "leak")) {
      request->detects_leaks = on;
    } else if (on && is_one_of(name, "thread|hwaddress|kernel-address|kernel-hwaddress")) {
      fail(STATUS_FAILED, "-fsanitize=%s cannot be combined with rettoken; remove it", name);
    } else if (is_one_of(name, "memory")) {
      if (on)
        fail(STATUS_FAILED, "GCC has no -fsanitize=memory; remove it, and build with "
                            "RETTOKEN_MODE=uninit to find uninitialised reads");
    } else if (!is_one_of(name, "pointer-compare|pointer-subtract")) {
      add_for_gcc(&request->passed, format("-f%ssanitize=%s", on ? "" : "no-", name));
    }
  }
}

static bool is_redundant(const char *argument) {
  const char *plugin = after(argument, "-fplugin=");
  if (plugin) return is_one_of(basename(plugin), "rettoken|rettoken.so");
  return is_one_of(argument, "-lasan|-Wl,-lasan|-static-libasan|-shared-libasan");
}

static bool names_fuzzing_engine(const char *argument) {
  return is_one_of(argument, "-lFuzzingEngine") ||
         (!after(argument, "-") && is_one_of(basename(argument), "librettoken-fuzzer.a"));
}

/* False if the argument is not one of Clang's flags for a list of functions and files. */
static bool take_list(struct request *request, const char *argument) {
  const char *file;
  if ((file =
           after(argument, "-fsanitize-ignorelist=") ?: after(argument, "-fsanitize-blacklist=")))
    arguments_add(&request->ignorelists, format("-fsanitize-ignorelist=%s", file));
  else if ((file = after(argument, "-fsanitize-coverage-allowlist=")
                       ?: after(argument, "-fsanitize-coverage-whitelist=")))
    arguments_add(&request->coverage_lists, format("-fsanitize-coverage-allowlist=%s", file));
  else if ((file = after(argument, "-fsanitize-coverage-ignorelist=")
                       ?: after(argument, "-fsanitize-coverage-blacklist=")))
    arguments_add(&request->coverage_lists, format("-fsanitize-coverage-ignorelist=%s", file));
  else if (is_one_of(argument, "-fno-sanitize-ignorelist|-fno-sanitize-blacklist"))
    request->ignorelists.count = 0;
  else
    return false;
  return true;
}

/* GCC cuts one character off a plugin's argument for each = in its value. Slashes make up for that,
 * and the plugin drops any that are left. */
static void pass_lists_to_plugin(struct arguments *command, const struct arguments *flags) {
  for (size_t i = 0; i < flags->count; i++) {
    const char *value = flags->items[i];
    for (const char *at = flags->items[i]; (at = strchr(at, '=')); at++)
      value = format("%s/", value);
    arguments_add(command, format("-fplugin-arg-rettoken-denylist=%s", value));
  }
}

static void take_argument(struct request *request, const char *argument) {
  const char *value;
  if ((value = after(argument, "-fsanitize=")))
    take_sanitizers(request, value, true);
  else if ((value = after(argument, "-fno-sanitize=")))
    take_sanitizers(request, value, false);
  else if ((value = after(argument, "-fplugin-arg-rettoken-mode=")))
    request->mode = value;
  else if (names_fuzzing_engine(argument))
    request->fuzzer_main = true;
  else if (!take_list(request, argument) && !is_redundant(argument))
    add_for_gcc(&request->passed, argument);
}

static struct request read_request(const struct arguments *given) {
  struct request request = {0};
  for (size_t i = 0; i < given->count && given->items[i]; i++) {
    const char *argument = given->items[i], *next = given->items[i + 1];
    if (i + 1 == given->count ||
        !is_one_of(argument, "-o|-l|-MF|-MQ|-MT|-Xassembler|-Xlinker|-Xpreprocessor")) {
      take_argument(&request, argument);
      continue;
    }
    i++; /* The next word is this option's value, whatever it looks like. */
    if (is_one_of(format("%s %s", argument, next), "-l asan|-Xlinker -lasan")) continue;
    arguments_add(&request.passed, argument);
    arguments_add(&request.passed, next);
  }
  return request;
}

static bool is_header(const char *file) {
  const char *suffix = strrchr(file, '.');
  return suffix && is_one_of(suffix, ".h|.hh|.H|.hp|.hxx|.hpp|.HPP|.h++|.tcc");
}

/* Whether the command, if it links at all, makes an executable with a static libstdc++. One without
 * inputs, or with only headers, must get no linker input from us: GCC would then link. */
static bool links_static_cxx_library(const struct arguments *passed) {
  bool wanted = false, has_input = false;
  for (size_t i = 0; i < passed->count; i++) {
    const char *argument = passed->items[i];
    if (is_one_of(argument, "-shared|-r|-nostdlib|-nodefaultlibs|c++-header|-xc++-header"))
      return false;
    wanted |= is_one_of(argument, "-static-libstdc++");
    if (is_one_of(argument, "-o|-x|-D|-I|-L|-MF|-MQ|-MT|-idirafter|-iquote|-isystem"))
      i++;
    else if (!after(argument, "-") || !argument[1])
      has_input |= !is_header(argument);
  }
  return wanted && has_input;
}

/* The default is the first row of modes.def. */
static const struct mode_row *choose_mode(const struct request *request) {
  const char *source = request->mode ? "-fplugin-arg-rettoken-mode" : "RETTOKEN_MODE";
  const char *name = request->mode ? request->mode : getenv(source);
  enum mode mode = !name || (!*name && !request->mode) ? 0 : mode_named(name);
  if (mode == MODE_COUNT)
    fail(STATUS_FAILED, "%s=%s is not a mode; use %s", source, name, mode_names(false));
  return mode_row_of(request->unchecked ? MODE_NONE : mode);
}

int main(int argc, char **argv) {
  struct arguments given = {0}, command = {0};
  for (int i = 1; i < argc; i++) arguments_expand(&given, argv[i]);
  struct request request = read_request(&given);
  const char *lib = library_folder();
  const struct mode_row *mode = choose_mode(&request);
  warn_of_idle_requests(&given, mode);

  arguments_add(&command, COMPILER);
  arguments_add(&command, format("-fplugin=%s/rettoken.so", lib));
  arguments_add(&command, format("-fplugin-arg-rettoken-mode=%s", mode->name));
  pass_lists_to_plugin(&command, &request.ignorelists);
  pass_lists_to_plugin(&command, &request.coverage_lists);
  arguments_add(&command, format("-idirafter%s/rettoken/include", lib));
  const char *provider = find_data_provider();
  if (provider) arguments_add(&command, format("-D__RETTOKEN_DATA_PROVIDER=\"%s\"", provider));
  arguments_add(&command, format("-specs=%s/rettoken/link.specs", lib));
  if (request.fuzzer_main) arguments_add(&command, format("-specs=%s/rettoken/fuzzer.specs", lib));
  if (request.detects_leaks) arguments_add(&command, format("-specs=%s/rettoken/leak.specs", lib));
  if (request.fuzzing_build) arguments_add(&command, "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION");
  if (is_switched_on("AFL_USE_UBSAN")) { /* Before the user's flags, which may take checks out. */
    arguments_add(&command, "-fsanitize=undefined");
    arguments_add(&command, "-fno-sanitize-recover=undefined");
  }
  if (given.response_files) /* Expanded, they may be too long for exec. */
    arguments_add(&command, arguments_as_response_file(&request.passed));
  else
    for (size_t i = 0; i < request.passed.count; i++)
      arguments_add(&command, request.passed.items[i]);
  /* Specs cannot name this place: after the user's libraries, and before libstdc++. */
  if (links_static_cxx_library(&request.passed)) {
    arguments_add(&command, "-Xlinker");
    arguments_add(&command, format("%s/rettoken/operators.a", lib));
  }

  if (setenv("RETTOKEN_LIBDIR", lib, true) == 0) execv(COMPILER, (char *const *)command.items);
  fail(STATUS_CANNOT_RUN, "cannot run %s, which the plugin was built for: %s", COMPILER,
       strerror(errno));
}
