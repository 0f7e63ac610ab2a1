// Gives the entry point the command line's values, and puts out its results.

#ifndef HEDDLE_DRIVER_ENTRYCALL_H
#define HEDDLE_DRIVER_ENTRYCALL_H

#include "Npy.h"
#include "heddle/Driver/Driver.h"

namespace heddle {

class EntryCall {
public:
  EntryCall(const abi::Function &entry, const ValueOptions &options)
      : entry(entry), options(options), frame(entry) {}

  /// Reads or makes the arguments.
  llvm::Error prepare();
  void run() { heddleEnter(&entry, frame.get()); }
  /// Prints or saves the results.
  llvm::Error conclude();

private:
  llvm::Error putOut(const llvm::Twine &name, const HeddleValue &value,
                     bool isLabelled);

  const abi::Function &entry;
  const ValueOptions &options;
  Frame frame;
  /// A number has no dimensions here.
  std::vector<Array> arguments;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_ENTRYCALL_H
