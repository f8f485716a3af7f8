// __RETTOKEN__, and the macros that harnesses written for AFL++'s compilers use.
#include "gcc-plugin/plugin.h"
#include "gcc-plugin/pools/pools.h"

// Only the C and C++ front ends have a preprocessor.
extern cpp_reader *parse_in __attribute__((weak));
extern void cpp_define(cpp_reader *, const char *) __attribute__((weak));

// A call of one of the runtime's functions, as an expression that is valid in C and in C++.
#define CALL(type, name, parameters, arguments)                                                    \
  "(__extension__({ extern " type " __rettoken_call_" name "(" parameters ")"                      \
  " __asm__(\"__rettoken_" name "\"); __rettoken_call_" name "(" arguments "); }))"

#define INPUT CALL("unsigned char *", "testcase", "void", "")
#define INPUT_SIZE CALL("unsigned", "testcase_size", "void", "")
#define NEXT_INPUT CALL("void", "testcase_next", "void", "")
#define LOOP CALL("int", "loop", "unsigned", "count")

namespace rettoken {

void define_macros() {
  if (!&parse_in || !&cpp_define) return;
  // Without the runtime the stubs return 0: a loop then runs once, and the input is read from
  // stdin.
  for (const char *definition : {
           "__RETTOKEN__=1",
           "__AFL_COMPILER=1",
           "__AFL_HAVE_MANUAL_CONTROL=1",
           "__AFL_INIT()=" CALL("void", "start", "void", ""),
           "__AFL_LOOP(count)=(__extension__({ static int __rettoken_turns;"
           " int __rettoken_next = " LOOP "; if (__rettoken_next > 0) " NEXT_INPUT ";"
           " __rettoken_next ? __rettoken_next > 0 : !__rettoken_turns++; }))",
           "__AFL_FUZZ_INIT()=static unsigned char __rettoken_stdin[1 << 20]"
           " __attribute__((unused));",
           "__AFL_FUZZ_TESTCASE_BUF=(" INPUT " ? " INPUT " : __rettoken_stdin)",
           "__AFL_FUZZ_TESTCASE_LEN=(" INPUT " ? " INPUT_SIZE " : __extension__({"
           " long __rettoken_size = read(0, __rettoken_stdin, sizeof __rettoken_stdin);"
           " __rettoken_size < 0 ? 0U : (unsigned)__rettoken_size; }))",
       })
    cpp_define(parse_in, definition);
  if (wants_vector_annotations()) cpp_define(parse_in, "_GLIBCXX_SANITIZE_VECTOR=1");
}

} // namespace rettoken
