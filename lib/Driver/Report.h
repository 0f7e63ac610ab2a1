// Writes what `heddle check` found, as text, JSON or SARIF.

#ifndef HEDDLE_DRIVER_REPORT_H
#define HEDDLE_DRIVER_REPORT_H

#include "heddle/Driver/Driver.h"
#include "heddle/Runtime/Findings.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace heddle {

/// `hasEnded` is false if the program was refused, or its run failed.
llvm::Error writeReport(llvm::ArrayRef<Finding> findings, bool hasEnded,
                        const ReportOptions &options, llvm::SourceMgr &sources);

} // namespace heddle

#endif // HEDDLE_DRIVER_REPORT_H
