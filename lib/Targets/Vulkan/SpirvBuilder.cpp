// Builds SPIR-V's variables and fences.

#include "SpirvBuilder.h"

using namespace mlir;
using namespace heddle;

SpirvModule::SpirvModule(Location loc) {
  OpBuilder b(loc.getContext());
  module = spirv::ModuleOp::create(
      b, loc, spirv::AddressingModel::PhysicalStorageBuffer64,
      spirv::MemoryModel::Vulkan);
}

spirv::GlobalVariableOp SpirvModule::addVariable(Type type,
                                                 spirv::StorageClass storage,
                                                 StringRef name) {
  return CodeBuilder(module->getLoc(), module->getBody())
      .make<spirv::GlobalVariableOp>(
          spirv::PointerType::get(type, storage),
          (name + "." + Twine(numVariables++)).str());
}

spirv::GlobalVariableOp SpirvModule::getBuiltIn(spirv::BuiltIn which,
                                                Type type) {
  spirv::GlobalVariableOp &variable = builtIns[which];
  if (!variable) {
    variable =
        addVariable(type, spirv::StorageClass::Input, stringifyBuiltIn(which));
    variable.setBuiltIn(stringifyBuiltIn(which));
  }
  return variable;
}

Value SpirvBuilder::variable(Type type, Attribute initial) {
  CodeBuilder entry(getLoc(), &getFunction().front());
  constexpr auto kStorage = spirv::StorageClass::Function;
  return entry.make<spirv::VariableOp>(
      spirv::PointerType::get(type, kStorage), kStorage,
      initial ? entry.make<spirv::ConstantOp>(type, initial) : Value());
}

spirv::Scope SpirvBuilder::getScope(StringRef name) {
  return name == kWorkgroupScope ? spirv::Scope::Workgroup
                                 : spirv::Scope::QueueFamily;
}

spirv::MemorySemantics SpirvBuilder::getFenceSemantics() {
  using enum spirv::MemorySemantics;
  return AcquireRelease | UniformMemory | WorkgroupMemory | MakeAvailable |
         MakeVisible;
}

void SpirvBuilder::fence(StringRef scope) {
  make<spirv::MemoryBarrierOp>(getScope(scope), getFenceSemantics());
}
