// A harness that goes wrong in the way that the variable FAULT names, for an input that starts with
// "!". Without that variable it only has branches to find.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

static void *volatile sink;
static volatile int count;
static std::string fault;
static int (*in_library)(const uint8_t *, size_t);

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  fault = getenv("FAULT") ?: "";
  if (const char *path = getenv("LIBRARY"))
    in_library = reinterpret_cast<decltype(in_library)>(dlsym(dlopen(path, RTLD_NOW), "parse"));
  fputs("initialised\n", stdout);
  fflush(stdout);
  return 0;
}

__attribute__((noinline)) static void reached_late() { count++; }
__attribute__((noinline)) void never_reached() { count--; }

__attribute__((noinline)) static void go_wrong(const uint8_t *data, size_t size) {
  if (fault == "overflow") count = data[size]; // overflow
  if (fault == "freed") {
    free(sink = malloc(8)); // allocation
    count = *static_cast<char *>(sink);
  }
  if (fault == "vector") {
    std::vector<int> numbers;
    numbers.reserve(8);
    numbers.resize(1);
    sink = numbers.data();
    count = static_cast<int *>(sink)[2];
  }
  if (fault == "null") count = *static_cast<int *>(sink); // null
  if (fault == "assert") assert(size == 0);               // assert
  if (fault == "throw") throw std::runtime_error("up");   // throw
  if (fault == "exit") exit(0);                           // exit
  if (fault == "child" && fork() == 0) exit(0);
  if (fault == "child") wait(nullptr);
  while (fault == "spin") free(sink = malloc(40));      // spin
  if (fault == "huge") free(sink = malloc(3UL << 30));  // huge
  if (fault == "leak") sink = new char[100], sink = {}; // leak
  while (fault == "grow") memset(sink = malloc(1 << 20), 1, 1 << 20), usleep(2000);
  if (fault == "undefined") count = (count = size) << 31 << 2 * size * 16;
  if (fault == "const") *const_cast<uint8_t *>(data) = 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (in_library) return in_library(data, size);
  if (size > 0 && data[0] == '!') go_wrong(data, size);
  if (size > 1 && data[0] == 'a' && data[1] == 'b') reached_late();
  if (size > 1 << 30) never_reached();
  return 0;
}
