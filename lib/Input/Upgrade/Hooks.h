// The parts of rules that depend on types, counts or scopes. Each comment names
// the variables that the hook reads and binds.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_HOOKS_H
#define HEDDLE_LIB_INPUT_UPGRADE_HOOKS_H

namespace heddle::input {

class Match;

// Hooks.cpp: functions, loops, types and attributes.

/// Whether `$rest` has no body, and the op was not spelled `func.func`.
bool isOldDeclaration(Match &match);
/// Whether `$entries` has no `sym_visibility`.
bool lacksVisibility(Match &match);
/// Whether `$attrs` has no operand segment sizes.
bool lacksSegmentSizes(Match &match);
/// Whether `$value` is a symbol.
bool isSymbolValue(Match &match);
/// Whether `!t` is a tensor.
bool isTensor(Match &match);
/// Binds `!r` to the tensor with the shape of the memref `!t`.
bool bindTensorType(Match &match);
/// Binds `!e` to what the typed pointer `!p` points to.
bool bindPointee(Match &match);
/// Joins the `scf.reduce` ops of the body in `$rest` into its terminator.
bool mergeReductions(Match &match);
/// Renames "minf" and "maxf" among `$kinds`.
bool renameAtomicKinds(Match &match);
/// Turns `$values`, a splat or a list of type `!t`, into a plain list.
bool expandDenseValues(Match &match);
/// Replaces the old marker of a dynamic size among `$values`.
bool renumberDynamicSizes(Match &match);

// GpuHooks.cpp.

/// Binds `$name` to a new symbol.
bool bindModuleName(Match &match);
/// Removes `gpu.kernel_module` from `$entries`, if it is there.
bool takeKernelModuleAttribute(Match &match);
/// Removes `gpu.kernel` from `$entries`, if it is there.
bool takeKernelAttribute(Match &match);
/// Substitutes `$arguments` in the body in `$rest`, and drops their types.
bool inlineLaunchArguments(Match &match);
/// Binds `$entries` to `$attrs` with today's segments for `$operands`.
bool bindLaunchSegments(Match &match);
/// Binds `$kernel` from `$entries`, and `$args` from `$operands` and `$types`.
bool bindKernelAndArguments(Match &match);
/// Binds `#o` and `#w` to the constants `%offset` and `%width`.
bool bindRotateLiterals(Match &match);
/// Whether `%phase` is a constant of type index.
bool isIndexPhase(Match &match);
/// Puts `$kind` in lower case.
bool lowercaseKind(Match &match);
/// Drops the types and `dense<>` from the values of `$entries`.
bool upgradeSpirvFields(Match &match);

// VectorHooks.cpp.

/// Resolves a `$kind` of min, max, minf or maxf by the element type of `!t`.
/// `gpu.all_reduce` compared integers as unsigned, every other op as signed.
bool bindUnsignedKind(Match &match);
bool bindSignedKind(Match &match);
/// Binds `$identity` to the value of type `!r` that `$kind` ignores.
bool bindIdentity(Match &match);
/// Binds `!e` to the element type of `!t`.
bool bindElementType(Match &match);
/// Binds `!r` to the type at `$position` in `!t`.
bool bindExtractedType(Match &match);
/// Drops each `: i32` from `$position`, if it has any.
bool dropPositionTypes(Match &match);
/// Swaps true and false among `$values`.
bool negateValues(Match &match);

// LinalgHooks.cpp.

/// Whether `!t` is a memref or a tensor.
bool isShaped(Match &match);
/// Whether `$attrs` asks for no transposition.
bool lacksPermutation(Match &match);
/// Binds `$ins` and `$outs` from `$operands`, the counts in `$trait` and the
/// types that it takes off the front of `$rest`.
bool bindInsAndOuts(Match &match);
/// Moves the leading indices of `$arguments` to `linalg.index` ops, `$indices`.
bool bindIndexOps(Match &match);
/// Respells the iterator types and operand counts among `$entries`.
bool upgradeGenericAttributes(Match &match);
/// Binds `$name` by the ranks of `!t` and `!r`, and makes lists of `$groups`.
bool bindReshape(Match &match);
/// Binds `$shape` to the sizes of `!r`, and `$setup` to the ops that compute
/// the dynamic ones from `%m`, `!t` and `$groups`.
bool bindOutputShape(Match &match);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_HOOKS_H
