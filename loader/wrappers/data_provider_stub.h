/* <fuzzer/FuzzedDataProvider.h> for rettoken-g++. The real header comes with Clang, in a folder
 * whose other headers GCC cannot read. So that folder stays off the search path, and the wrapper
 * names the one file in a macro. */
#ifdef __RETTOKEN_DATA_PROVIDER
#include __RETTOKEN_DATA_PROVIDER
#else
#error "<fuzzer/FuzzedDataProvider.h> comes with libFuzzer; install the package libclang-rt-dev"
#endif
