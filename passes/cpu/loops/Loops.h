// Finds out which CPU loops vectorize, and why the others do not.
//
// The build's own optimization pipeline runs up to the loop vectorizer, whose remarks give each
// loop's verdict (Verdicts.h). For a loop that stays scalar, the rules look for the cause and test
// it on a copy (Diagnosis.h). Only innermost loops are judged, and where GCC builds the file its
// verdict overrides Clang's.
#pragma once

#include "core/Settings.h"
#include "passes/source/SourceMap.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace lanelint {

/// What the build's own compiler made of the loops, where that is GCC.
struct GccVerdicts {
  struct Verdict {
    /// The size of its vectors; 0 if the loop stayed scalar.
    unsigned vectorBytes = 0;
    std::string reason;
    /// It could not turn some branch into a select.
    bool meetsBranch = false;
  };
  /// By some place in the loop's head.
  std::multimap<Location, Verdict> loops;
  /// It was run at a level where it vectorizes only what costs no extra code.
  bool cheapCostModel = false;
  /// What its flags say.
  bool setsErrno = true;
  bool mayTrap = true;
  unsigned mostOverlapTests = 10;
  /// A pragma or an attribute lets it reorder sums, which Clang knows nothing of.
  bool mayReorder = false;
  /// The headers that it read, which need not be those that Clang reads.
  std::set<std::string> headers;
};

/// The record of a loop that the module lacks. `isDead` says that it would be there if it could
/// run.
LoopRecord describeUncompiled(const Statement &loop, bool isDead);

/// Runs an optimization pipeline over the module, after handing its builder to the callback.
using RunPipeline = llvm::function_ref<void(const std::function<void(llvm::PassBuilder &)> &)>;

/// Follows the pipeline up to the loop vectorizer, gives every loop of the source one verdict, and
/// runs the SIMD rules. `gcc` is null unless GCC has the last word. The module is used up.
Report analyzeLoops(llvm::Module &module, RunPipeline runPipeline, const SourceMap &source,
                    const Settings &settings, const GccVerdicts *gcc);

} // namespace lanelint
