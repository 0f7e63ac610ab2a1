// Heddle's passes and dialect, for stock mlir-opt.

#include "heddle/Dialect/HeddleOps.h"
#include "heddle/Driver/Pipeline.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Heddle", HEDDLE_VERSION,
          heddle::registerPasses};
}

/// Needed only to read IR that has Heddle's own ops in it.
extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Heddle", HEDDLE_VERSION,
          [](mlir::DialectRegistry *registry) {
            registry->insert<heddle::HeddleDialect>();
          }};
}
