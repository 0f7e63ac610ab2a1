// Times a function through the C API: caller FILE FUNCTION LAUNCHES ARRAY...
//
// An ARRAY is "PATH,ELEMENT,SIZE[,SIZE]", with the raw elements in the file.

#include <heddle/heddle.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { MaxArguments = 8, Repeats = 10, HugePage = 2 << 20 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static HeddleValue readArray(char *text) {
  FILE *file = fopen(strtok(text, ","), "rb");
  HeddleElement element =
      strcmp(strtok(NULL, ","), "f32") ? HeddleI32 : HeddleF32;
  int64_t sizes[HeddleMaxRank], bytes = 4;
  int rank = 0;
  for (char *size; (size = strtok(NULL, ","));)
    bytes *= sizes[rank++] = atoll(size);
  // As gpu.alloc and NumPy place them.
  void *data = aligned_alloc(128, (bytes + 127) / 128 * 128);
  if (bytes > HugePage)
    madvise((char *)data + (-(uintptr_t)data % HugePage), bytes - HugePage,
            MADV_HUGEPAGE);
  if (!file || fread(data, bytes, 1, file) != 1)
    exit(1);
  fclose(file);
  return heddleArray(data, element, rank, sizes);
}

int main(int argc, char **argv) {
  HeddleOptions options = {.target = "cpu"};
  HeddleProgram *program = heddleCompileFile(argv[1], &options);
  HeddleFunction *function = program ? heddleLookUp(program, argv[2]) : NULL;
  int launches = atoi(argv[3]), count = argc - 4;
  HeddleValue arguments[MaxArguments];
  for (int i = 0; i < count; ++i)
    arguments[i] = readArray(argv[4 + i]);
  if (!function || heddleCall(function, arguments, count, NULL)) {
    fputs(heddleGetError(), stderr);
    return 1;
  }
  double best = INFINITY;
  for (int repeat = 0; repeat < Repeats; ++repeat) {
    double start = now();
    for (int launch = 0; launch < launches; ++launch)
      heddleCall(function, arguments, count, NULL);
    best = fmin(best, now() - start);
  }
  printf("0 %g\n", best);
  return 0;
}
