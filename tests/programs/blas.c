// blas FILE: multiplies matrices that are large enough for OpenBLAS to use its threads.
#include <stdio.h>

enum { SIZE = 160, ROW_MAJOR = 101, NOT_TRANSPOSED = 111 };

void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int,
                 double, double *, int);

int main(int argc, char **argv) {
  static double a[SIZE * SIZE], product[SIZE * SIZE];
  int byte = fgetc(fopen(argv[argc - 1], "rb"));
  for (int i = 0; i < SIZE * SIZE; i++) a[i] = byte;
  cblas_dgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, SIZE, SIZE, SIZE, 1, a, SIZE, a, SIZE, 0,
              product, SIZE);
  return product[SIZE * SIZE - 1] != SIZE * byte * byte;
}
