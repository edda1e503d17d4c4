// Listens to what LLVM's loop passes decide.
#pragma once

#include "core/Report.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/PassManager.h>

#include <map>

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace lanelint {

/// What the vectorizer made of one loop.
struct VectorizerVerdict {
  /// 0 if it stayed scalar.
  unsigned width = 0;
  /// It was legal, but the cost model saw no gain.
  bool unprofitable = false;
  /// A pragma or a flag forbids it.
  bool disabled = false;
  /// In the vectorizer's words.
  std::string reason;
};

/// By a function's name, and by the position of a loop's header among its blocks.
using HeardVerdicts = std::map<std::string, std::map<unsigned, VectorizerVerdict>>;

inline constexpr llvm::StringLiteral kVectorizerPass = "LoopVectorizePass";

/// Takes over a context's diagnostics for as long as it lives. It asks for the remarks of no pass
/// by name, since that makes a pass analyze more than it otherwise would.
class Remarks {
public:
  /// With `passesOn`, the context's own handler gets all that it would have got.
  explicit Remarks(llvm::LLVMContext &context, bool passesOn = false);
  ~Remarks();
  Remarks(const Remarks &) = delete;
  Remarks &operator=(const Remarks &) = delete;

  /// Runs the loop vectorizer, and returns its verdicts by the loops' headers.
  std::map<const llvm::BasicBlock *, VectorizerVerdict>
  vectorize(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

  /// The same in two steps, around a run of the vectorizer that a pipeline makes.
  void listen(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
  std::map<const llvm::BasicBlock *, VectorizerVerdict> heard();

  /// Says which pass runs next. Only a few need to spend time on wording their remarks.
  void expect(llvm::StringRef pass);

  /// Runs the straight-line vectorizer, and returns how many of a loop's floating-point
  /// accumulators it packs into one vector; 0 unless it packs them all.
  static unsigned packAccumulators(llvm::Function &function, const llvm::BasicBlock &header,
                                   llvm::FunctionAnalysisManager &analyses);

  /// Places in loops that vanished before the vectorizer, and what became of them.
  [[nodiscard]] const std::map<Location, Reason> &removals() const { return removals_; }

private:
  class Handler;
  llvm::LLVMContext &context_;
  std::unique_ptr<llvm::DiagnosticHandler> previous_;
  bool passesOn_;
  bool wanted_ = true;
  std::map<const llvm::BasicBlock *, VectorizerVerdict> verdicts_;
  /// Each block of an innermost loop, with its header: a remark may name any of them.
  std::vector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> headers_;
  std::map<Location, Reason> removals_;
};

} // namespace lanelint
