// Calls functions.mlir through its header.

#include "functions.h"

#include <stdio.h>
#include <stdlib.h>

int32_t _mlir_ciface_twice(int32_t);

static void report(const char *error) { fputs(error ? error : "", stdout); }

int main(void) {
  bool truth = false;
  int8_t byte = 0;
  int64_t wide = 0;
  uint16_t half = 0;
  double real = 0;
  report(scalars(true, -3, 5, 0x3c00, 2.5, &truth, &byte, &wide, &half, &real));
  printf("scalars %d %d %d %#x %g\n", truth, byte, (int)wide, half, real);

  int32_t doubled = 0;
  report(twice(21, &doubled));
  printf("twice %d %d\n", doubled, _mlir_ciface_twice(21));

  float power = 0, matrix[2][3];
  report(heddle_exp(0, &power));
  printf("exp %g\n", power);
  report(fill(*matrix, 4));
  printf("fill %g\n", matrix[1][2]);

  int32_t given[3] = {7, 8, 9};
  heddle_memref_1d_i32 all[5];
  report(owners(given, all, all + 1, all + 2, all + 3, all + 4));
  printf("owners");
  for (int i = 0; i < 5; ++i) {
    printf(" %d", all[i].aligned[0]);
    free(all[i].allocated);
  }

  int64_t numbers[4] = {-1};
  heddle_memref_1d_i64 view = {NULL, numbers, 0, {4}, {1}};
  report(number(2, 1, 1, 1, 2, 1, 0, &view));
  printf("\nnumber %d %d\n", (int)numbers[0], (int)numbers[3]);
  view.strides[0] = 2;
  report(number(2, 1, 1, 1, 2, 1, 0, &view));

  heddle_memref_1d_i32 sums = {NULL, given, 0, {3}, {1}};
  report(blocking(&sums, 0, 0));
  report(blocking(&sums, 1, 0));
  printf("blocking %d\n", given[2]);
  return 0;
}
