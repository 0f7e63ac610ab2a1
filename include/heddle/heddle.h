/* Heddle's C API: compiles a program, and calls its functions and kernels.
 *
 * Any thread may call any function at any time, except on a program that is
 * being destroyed. No error ends the process. See docs/c-api.md. */

#ifndef HEDDLE_HEDDLE_H
#define HEDDLE_HEDDLE_H

/* NOLINTBEGIN(modernize-*): this is C. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HeddleProgram HeddleProgram;
/** A function or a kernel. It belongs to its program. */
typedef struct HeddleFunction HeddleFunction;

/** All zeros are the defaults of `heddle run`. */
typedef struct HeddleOptions {
  /** "auto", "cpu", "cuda", "hip" or "vulkan". */
  const char *target;
  /** 32 or 64, or 0 to narrow where that is safe. */
  int indexBitwidth;
  /** Turns loop nests into launches. */
  bool offload;
  /** Libraries that define external functions, up to a null. */
  const char *const *sharedLibraries;
} HeddleOptions;

/** DLPack's type code times 256, plus the bytes. `index` is HeddleI64. */
typedef enum HeddleElement {
  HeddleNoElement,
  HeddleI8 = 0x001,
  HeddleI16 = 0x002,
  HeddleI32 = 0x004,
  HeddleI64 = 0x008,
  HeddleU8 = 0x101,
  HeddleU16 = 0x102,
  HeddleU32 = 0x104,
  HeddleU64 = 0x108,
  HeddleF16 = 0x202,
  HeddleF32 = 0x204,
  HeddleF64 = 0x208,
  HeddlePointer = 0x308,
  HeddleBF16 = 0x402,
  HeddleComplexF32 = 0x508,
  HeddleComplexF64 = 0x510,
  HeddleBool = 0x601
} HeddleElement;

enum { HeddleScalar = -1, HeddleMaxRank = 16 };

/** A number, or a view of an array. */
typedef struct HeddleValue {
  HeddleElement element;
  /** HeddleScalar for a number. */
  int rank;
  /** A number is in the one of these that suits its element. */
  int64_t integer;
  double real;
  /** The first element. */
  void *data;
  int64_t sizes[HeddleMaxRank];
  /** In elements. */
  int64_t strides[HeddleMaxRank];
  /** It is refused where the function may write to it. */
  bool isReadOnly;
  /** It is in the memory of a CUDA or HIP device. */
  bool isOnGpu;
  /** Of a result: what the caller passes to `free`. */
  void *allocation;
} HeddleValue;

typedef enum HeddleStatus {
  HeddleSuccess,
  /** The arguments do not fit the signature. Nothing has run. */
  HeddleWrongArguments,
  HeddleFailure
} HeddleStatus;

typedef struct HeddleParameter {
  /** As MLIR spells it. */
  const char *type;
  /** It is a memref or a tensor. */
  bool isArray;
  /** The function may write to it. */
  bool isWritten;
} HeddleParameter;

typedef struct HeddleSignature {
  const char *name;
  bool isKernel;
  size_t numArguments, numResults;
  /** The arguments, and then the results. */
  const HeddleParameter *parameters;
} HeddleSignature;

typedef struct HeddleLaunch {
  int64_t grid[3], block[3];
  int64_t dynamicSharedBytes;
} HeddleLaunch;

/** The messages of this thread's last failure, as the command prints them. */
const char *heddleGetError(void);
const char *heddleGetVersion(void);

/** Compiles MLIR text or bytecode, or returns null. `name` stands for the file
 * in messages. It and `options` may be null. */
HeddleProgram *heddleCompile(const char *contents, size_t bytes,
                             const char *name, const HeddleOptions *options);
HeddleProgram *heddleCompileFile(const char *path,
                                 const HeddleOptions *options);
void heddleDestroyProgram(HeddleProgram *program);

/** Where its kernels run: "cpu", "cuda", "hip" or "vulkan". */
const char *heddleGetTarget(const HeddleProgram *program);
/** Null if there is no such public function or kernel. */
HeddleFunction *heddleLookUp(HeddleProgram *program, const char *name);
/** Null past the last. */
HeddleFunction *heddleGetFunction(HeddleProgram *program, size_t position);
const HeddleSignature *heddleGetSignature(const HeddleFunction *function);

/** Returns once all that the function started has finished. `results` has room
 * for all of them. */
HeddleStatus heddleCall(HeddleFunction *function, const HeddleValue *arguments,
                        size_t numArguments, HeddleValue *results);
HeddleStatus heddleCallKernel(HeddleFunction *kernel,
                              const HeddleLaunch *launch,
                              const HeddleValue *arguments,
                              size_t numArguments);

HeddleValue heddleInteger(int64_t value);
HeddleValue heddleReal(double value);
/** An array whose last dimension's elements lie side by side. */
HeddleValue heddleArray(void *data, HeddleElement element, int rank,
                        const int64_t *sizes);

/** The heddle command, for a process that does nothing else. Returns its exit
 * status. */
int heddleRunCommand(int argc, const char *const *argv);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

#endif /* HEDDLE_HEDDLE_H */
