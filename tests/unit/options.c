#include "unit.h"

#include "common/options.h"

static char error[256];

static bool parse(const char *text) {
  return options_parse(&options, text, OPTION_OWN, error, sizeof error);
}

static bool refused(const char *text, const char *explanation) {
  return !parse(text) && strstr(error, explanation);
}

static void empty_text_changes_nothing(void) {
  struct options before = options;
  CU_ASSERT(parse(NULL) && parse("") && parse(":, \t\n"));
  CU_ASSERT(memcmp(&before, &options, sizeof options) == 0);
}

static void reads_every_type(void) {
  REQUIRE(parse("executor=reset:heap=16G,redzone=64 symbolize=no\nstats=/a/b=c"));
  CU_ASSERT(options.executor == EXECUTOR_RESET && options.heap == HEAP_16G);
  CU_ASSERT(options.redzone == 64 && !options.symbolize);
  CU_ASSERT_STRING_EQUAL(options.stats, "/a/b=c");
}

static void last_value_wins(void) {
  CU_ASSERT(parse("symbolize=0:symbolize=true") && options.symbolize == 1);
  CU_ASSERT(parse("symbolize=yes:symbolize=false") && options.symbolize == 0);
  CU_ASSERT(parse("stats=long:stats=") && !options.stats[0]);
}

static void quotes_hide_separators(void) {
  REQUIRE(parse("stats='a: \"b':log_path=\"c,'d\""));
  CU_ASSERT_STRING_EQUAL(options.stats, "a: \"b");
  CU_ASSERT_STRING_EQUAL(options.log_path, "c,'d");
}

static void errors_name_the_remedy(void) {
  CU_ASSERT(refused("exec=fork", "unknown key 'exec'"));
  CU_ASSERT(refused("executor=for", "auto|fork|reset"));
  CU_ASSERT(refused("executor=fork|reset", "bad value"));
  CU_ASSERT(refused("executor", "executor=VALUE"));
  CU_ASSERT(refused("stats='open", "quote"));
  CU_ASSERT(refused("symbolize=2", "bad value '2'"));
}

static void numbers_are_bounded(void) {
  CU_ASSERT(parse("exitcode=255"));
  const char *bad[] = {"exitcode=256", "exitcode=-1", "exitcode=", "exitcode=1x",
                       "exitcode=18446744073709551617"};
  for (size_t i = 0; i < COUNT_OF(bad); i++) CU_ASSERT(refused(bad[i], "from 0 to 255"));
  CU_ASSERT(options.exitcode == 255);
}

static void paths_are_bounded(void) {
  char text[OPTION_PATH_MAX + 8] = "stats=", *path = text + strlen(text);
  memset(path, 'x', OPTION_PATH_MAX - 1);
  CU_ASSERT(parse(text) && strcmp(options.stats, path) == 0);
  path[OPTION_PATH_MAX - 1] = 'x';
  CU_ASSERT(refused(text, "a path shorter than"));
}

static void asan_text_is_read_leniently(void) {
  const char *text = "detect_leaks=0:executor=fork:redzone=wide:symbolize:exitcode=7";
  unsigned redzone = options.redzone;
  CU_ASSERT(options_parse(&options, text, OPTION_ASAN, error, sizeof error));
  CU_ASSERT(options.exitcode == 7 && options.redzone == redzone);
  CU_ASSERT(options.executor == EXECUTOR_AUTO);
}

const CU_TestInfo options_tests[] = {
    TEST(empty_text_changes_nothing),
    TEST(reads_every_type),
    TEST(last_value_wins),
    TEST(quotes_hide_separators),
    TEST(errors_name_the_remedy),
    TEST(numbers_are_bounded),
    TEST(paths_are_bounded),
    TEST(asan_text_is_read_leniently),
    CU_TEST_INFO_NULL,
};
