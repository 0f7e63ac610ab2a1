// Builds the structs of the runtime's ABI, whose fields are all 64 bits wide.

#ifndef HEDDLE_SUPPORT_ABIBUILDER_H
#define HEDDLE_SUPPORT_ABIBUILDER_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

class AbiBuilder : public CodeBuilder {
public:
  using CodeBuilder::CodeBuilder;

  /// The address of consecutive 64-bit fields.
  Value words(ValueRange fields);
  /// An abi::View of a ranked or unranked memref.
  Value view(Value memref);
  /// An abi::View with no strides.
  Value shape(Value data, Type element, ValueRange sizes);
  /// An abi::View of each piece of memory that a memref or pointer points to.
  Values pointees(Value value);
  Values sizes(mlir::MemRefType type, ValueRange dynamicSizes);
  /// An address in the buffer that `memref` is a view of.
  Value base(Value memref);

private:
  /// The rank, and the address of the ranked descriptor.
  std::pair<Value, Value> openUnranked(Value memref);
};

/// The earliest ranked memref that `memref` is known to be a view of, or else
/// `memref` itself.
mlir::Value getViewedMemRef(mlir::Value memref);

} // namespace heddle

#endif // HEDDLE_SUPPORT_ABIBUILDER_H
