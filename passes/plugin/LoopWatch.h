// Follows the compiler's own pipeline, in a fork, up to its loop vectorizer.
#pragma once

#include "passes/cpu/loops/Verdicts.h"

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Any;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace lanelint {

class LoopWatch {
public:
  /// To be made after inlining. It must outlive the pipeline, whose other work it then skips.
  LoopWatch(llvm::Module &module, llvm::FunctionAnalysisManager &analyses,
            llvm::PassInstrumentationCallbacks &callbacks, const Settings &settings);

  /// To be called at the end of the pipeline. Without `heard`, the fork runs the vectorizer itself.
  Report conclude(const HeardVerdicts *heard);

private:
  bool lets(llvm::StringRef pass, const llvm::Any &unit);

  llvm::Module &module_;
  llvm::FunctionAnalysisManager &analyses_;
  const SourceFacts facts_;
  const SourceMap source_;
  Verdicts verdicts_;
  /// The functions with loops of the user's that have not met the vectorizer yet.
  llvm::DenseSet<const llvm::Function *> waiting_;
  bool metVectorizer_ = false;
  /// The passes that are running are lanelint's own.
  bool busy_ = false;
};

} // namespace lanelint
