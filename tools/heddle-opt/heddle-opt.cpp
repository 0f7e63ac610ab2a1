// mlir-opt with Heddle's passes and pipelines.

#include "heddle/Driver/Pipeline.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  heddle::registerPasses();
  mlir::DialectRegistry registry;
  heddle::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Heddle's optimizer driver\n", registry));
}
