// What printing and failing have in common on all targets.

#ifndef HEDDLE_SUPPORT_MESSAGES_H
#define HEDDLE_SUPPORT_MESSAGES_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

struct PrintfConversion {
  /// Within the op's format, from after the '%' to the letter.
  llvm::StringRef text;
  /// The part of `text` such as "ll".
  llvm::StringRef length;
  /// One for each '*', then the value.
  Values arguments;
};

/// Converts each argument to the i32, i64 or f64 that its conversion reads, so
/// that no format can misread the stack or follow an integer as a pointer.
mlir::FailureOr<llvm::SmallVector<PrintfConversion>>
convertPrintfArguments(CodeBuilder &b, mlir::gpu::PrintfOp op);

/// The innermost callee of an assertion's location, which CUDA reports.
struct Origin {
  static Origin of(mlir::cf::AssertOp op);

  std::string file;
  unsigned line;
  std::string function;
};

/// Calls `guard` before each integer division in `root` that may be by zero.
void guardDivisions(
    mlir::Operation *root,
    llvm::function_ref<void(CodeBuilder &, mlir::Value isZero)> guard);
/// Guards each with a cf.assert.
void assertNoDivisionByZero(mlir::Operation *root);

} // namespace heddle

#endif // HEDDLE_SUPPORT_MESSAGES_H
