// Takes down the verdicts of the compiler's own loop vectorizer, and changes nothing that it does.
#pragma once

#include "passes/cpu/loops/Remarks.h"

namespace llvm {
class PassInstrumentationCallbacks;
} // namespace llvm

namespace lanelint {

class VectorizerListener {
public:
  /// It must outlive the pipeline.
  VectorizerListener(llvm::FunctionAnalysisManager &analyses,
                     llvm::PassInstrumentationCallbacks &callbacks);

  /// What it has heard, as text for the fork, and the way back.
  [[nodiscard]] std::string encode() const;
  static HeardVerdicts decode(llvm::StringRef encoded);

private:
  void before(llvm::Function &function);
  void after(const llvm::Function &function);

  llvm::FunctionAnalysisManager &analyses_;
  /// Only while the vectorizer runs.
  std::optional<Remarks> remarks_;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> positions_;
  HeardVerdicts heard_;
};

} // namespace lanelint
