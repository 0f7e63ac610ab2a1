// Compiles saxpy.mlir as it runs, with the C API. Its argument is that file.

#include <heddle/heddle.h>
#include <stdio.h>

static int fail(void) {
  fputs(heddleGetError(), stderr);
  return 1;
}

int main(int argc, char **argv) {
  HeddleProgram *program = heddleCompileFile(argc > 1 ? argv[1] : "-", NULL);
  HeddleFunction *saxpy = program ? heddleLookUp(program, "saxpy") : NULL;
  if (!saxpy)
    return fail();

  float x[] = {1, 2, 3}, y[] = {10, 20, 30};
  int64_t length = 3;
  HeddleValue arguments[] = {heddleReal(2),
                             heddleArray(x, HeddleF32, 1, &length),
                             heddleArray(y, HeddleF32, 1, &length)};
  if (heddleCall(saxpy, arguments, 3, NULL) != HeddleSuccess)
    return fail();
  printf("%g %g %g\n", y[0], y[1], y[2]);
  heddleDestroyProgram(program);
  return 0;
}
