// Calls saxpy.mlir as an object file, and needs nothing of Heddle to run:
//
//   heddle build examples/saxpy.mlir --emit object -o saxpy.o
//   cc -I. examples/c/linked.c saxpy.o -lm

#include "saxpy.h"

#include <stdio.h>

int main(void) {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30};
  heddle_memref_1d_f32 xs = {.aligned = x, .sizes = {3}, .strides = {1}};
  heddle_memref_1d_f32 ys = {.aligned = y, .sizes = {3}, .strides = {1}};
  const char *error = saxpy(2, &xs, &ys);
  if (error) {
    fputs(error, stderr);
    return 1;
  }
  printf("%g %g %g\n", y[0], y[1], y[2]);
  return 0;
}
