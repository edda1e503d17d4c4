// Follows the compiler's own pipeline, in a fork, as far as its loop vectorizer.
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

  /// To be called at the end of the pipeline.
  Report conclude();

private:
  bool lets(llvm::StringRef pass, const llvm::Any &unit);

  llvm::FunctionAnalysisManager &analyses_;
  const SourceFacts facts_;
  const SourceMap source_;
  Verdicts verdicts_;
  /// The functions with loops of the user's that have not met the vectorizer yet.
  llvm::DenseSet<const llvm::Function *> waiting_;
  bool vectorizing_ = false;
  bool metVectorizer_ = false;
  /// The passes that are running are lanelint's own.
  bool busy_ = false;
};

} // namespace lanelint
