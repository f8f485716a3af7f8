/* A main for a harness that has no fuzzing engine: it runs each file that the command line names.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    struct stat status;
    FILE *file = fopen(argv[i], "rb");
    if (!file || stat(argv[i], &status)) return perror(argv[i]), 1;
    uint8_t *data = malloc(status.st_size);
    LLVMFuzzerTestOneInput(data, fread(data, 1, status.st_size, file));
    free(data);
    fclose(file);
  }
}
