// Works out what a module needs of a device.
//
// Upstream's pass knows neither Vulkan's features nor narrow types behind an
// address.

#include "SpirvBuilder.h"
#include "heddle/Targets/Vulkan/Passes.h"

using namespace mlir;
using namespace heddle;

using spirv::Capability;
using spirv::Extension;

namespace {
struct Need {
  Capability capability;
  /// Vulkan's name for it, unless all devices that Heddle takes have it.
  StringRef feature = {};
  std::optional<Extension> extension = {};
};
using Needs = SmallVector<Need>;
} // namespace

static void addNeeds(Type type, Needs &needs) {
  if (auto pointer = dyn_cast<spirv::PointerType>(type)) {
    type = pointer.getPointeeType();
    int64_t bytes =
        pointer.getStorageClass() == spirv::StorageClass::PhysicalStorageBuffer
            ? getByteSize(type)
            : 0;
    if (bytes == 1)
      needs.push_back(
          {Capability::StorageBuffer8BitAccess, "storageBuffer8BitAccess"});
    if (bytes == 2)
      needs.push_back(
          {Capability::StorageBuffer16BitAccess, "storageBuffer16BitAccess"});
  }
  if (auto matrix = dyn_cast<spirv::CooperativeMatrixType>(type)) {
    needs.push_back({Capability::CooperativeMatrixKHR, "cooperativeMatrix",
                     Extension::SPV_KHR_cooperative_matrix});
    type = matrix.getElementType();
  }
  if (type.isInteger(8))
    needs.push_back({Capability::Int8, "shaderInt8"});
  if (type.isInteger(16))
    needs.push_back({Capability::Int16, "shaderInt16"});
  if (type.isF16())
    needs.push_back({Capability::Float16, "shaderFloat16"});
  if (type.isF64())
    needs.push_back({Capability::Float64, "shaderFloat64"});
}

static void addNeeds(Operation *op, Needs &needs) {
  for (Type type : op->getResultTypes())
    addNeeds(type, needs);
  StringRef name = op->getName().stripDialect();
  if (isa<spirv::GroupNonUniformShuffleOp>(op))
    needs.push_back({Capability::GroupNonUniformShuffle});
  else if (isa<spirv::GroupNonUniformBallotOp>(op))
    needs.push_back({Capability::GroupNonUniformBallot});
  else if (name.starts_with("GroupNonUniform"))
    needs.push_back(
        {Capability::GroupNonUniformArithmetic, "subgroupArithmetic"});
  if (auto variable = dyn_cast<spirv::GlobalVariableOp>(op);
      variable && variable.getBuiltIn().value_or("").starts_with("Subgroup"))
    needs.push_back({Capability::GroupNonUniform});
  if (isa<spirv::EXTAtomicFAddOp>(op))
    needs.push_back({op->getResult(0).getType().isF32()
                         ? Capability::AtomicFloat32AddEXT
                         : Capability::AtomicFloat64AddEXT,
                     "", Extension::SPV_EXT_shader_atomic_float_add});
  if (name.starts_with("Atomic") && op->getResult(0).getType().isInteger(64))
    needs.push_back(
        {Capability::Int64Atomics,
         cast<spirv::PointerType>(op->getOperand(0).getType())
                     .getStorageClass() == spirv::StorageClass::Workgroup
             ? "shaderSharedInt64Atomics"
             : "shaderBufferInt64Atomics"});
  if (auto mode = dyn_cast<spirv::ExecutionModeOp>(op))
    if (std::optional<Capability> same = spirv::symbolizeCapability(
            stringifyExecutionMode(mode.getExecutionMode())))
      needs.push_back({*same, same == Capability::SignedZeroInfNanPreserve
                                  ? "shaderSignedZeroInfNanPreserve"
                                  : ""});
}

static constexpr StringLiteral kNeedsAttr = "heddle.vulkan_needs";

StringRef heddle::getVulkanNeeds(Operation *host) {
  auto needs = host->getAttrOfType<StringAttr>(kNeedsAttr);
  return needs ? needs.getValue() : "";
}

void heddle::addVulkanNeeds(Operation *op, const Twine &traits) {
  std::string added = traits.str();
  for (StringRef trait : llvm::split(added, ','))
    if (StringRef old = getVulkanNeeds(op);
        !llvm::is_contained(llvm::split(old, ','), trait))
      op->setAttr(kNeedsAttr,
                  StringAttr::get(op->getContext(), old + "," + trait));
}

LogicalResult heddle::declareCapabilities(spirv::ModuleOp module,
                                          const VulkanTraits &traits) {
  SetVector<Capability> capabilities(
      llvm::from_range, ArrayRef{Capability::Shader, Capability::Int64,
                                 Capability::PhysicalStorageBufferAddresses,
                                 Capability::VulkanMemoryModel});
  SetVector<Extension> extensions;
  auto isRefused = [&](Operation *op) {
    Needs needs;
    addNeeds(op, needs);
    for (const Need &need : needs) {
      if (traits.lacks(need.feature)) {
        op->emitError() << "this needs " << need.feature
                        << ", which the Vulkan device lacks";
        return true;
      }
      capabilities.insert(need.capability);
      if (!need.feature.empty())
        addVulkanNeeds(module, "+" + need.feature);
      if (need.extension)
        extensions.insert(*need.extension);
    }
    return false;
  };
  if (findOp(module, isRefused))
    return failure();
  module.setVceTripleAttr(spirv::VerCapExtAttr::get(
      spirv::Version::V_1_6, capabilities.getArrayRef(),
      extensions.getArrayRef(), module.getContext()));
  return success();
}
