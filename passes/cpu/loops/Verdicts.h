// One verdict for each loop of the source, merged over its inlined copies and instantiations.
#pragma once

#include "passes/cpu/loops/Diagnosis.h"
#include "passes/cpu/loops/LoopCost.h"
#include "passes/cpu/loops/Loops.h"

#include <llvm/ADT/Any.h>

namespace lanelint {

/// The function that a pass is about to run on or in; null for a whole module.
const llvm::Function *functionOf(const llvm::Any &unit);

class Verdicts {
public:
  /// To be made before the module is optimized, to see which loops produced any code.
  Verdicts(llvm::Module &module, const SourceMap &source, const Settings &settings,
           const GccVerdicts *gcc);

  [[nodiscard]] bool hasLoops() const { return mayHaveLoops_; }

  /// To be told of each pass before the vectorizer.
  void expect(llvm::StringRef pass) { remarks_.expect(pass); }

  /// The module must stand just before the loop vectorizer, which is run on copies unless `heard`
  /// has its verdicts.
  void judge(llvm::Module &module, llvm::FunctionAnalysisManager &analyses, bool experiments,
             const HeardVerdicts *heard = nullptr);

  [[nodiscard]] Report report() const;

private:
  /// An innermost loop of the IR.
  struct Copy {
    llvm::Loop *loop;
    VectorizerVerdict verdict;
  };

  /// The copies of a source loop, or of a library's loop at one call, in one instantiation.
  struct Instance {
    Location where;
    /// Null for a library's loop.
    const Statement *statement = nullptr;
    std::string function;
    std::vector<Copy> copies;
  };

  struct Outcome {
    LoopRecord record;
    std::optional<Obstacle> obstacle;
    LoopCost cost;
    bool isBookkeeping = false;
  };

  [[nodiscard]] std::optional<Instance> instanceOf(const llvm::Loop &loop) const;
  /// Returns whether the function has loops of the user's.
  bool canonicalize(llvm::Function &function, llvm::FunctionAnalysisManager &analyses) const;
  void collect(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
               const HeardVerdicts *heard);
  Outcome decide(const Instance &instance, const LoopContext &context);
  Outcome decide(const Instance &instance, const Copy &copy, const LoopContext &context);
  void applyGcc(const Instance &instance, const LoopView &view, Outcome &outcome) const;
  void publish(const Instance &instance, Outcome outcome);
  [[nodiscard]] LoopRecord describeAbsent(const Statement &loop,
                                          const std::set<Location> &judged) const;

  const SourceMap &source_;
  const Settings &settings_;
  const GccVerdicts *gcc_;
  Remarks remarks_;
  bool mayHaveLoops_ = false;
  std::set<const Statement *> emitted_;
  std::set<const Statement *> outer_;
  std::set<const Statement *> unoptimized_;
  std::multimap<const Statement *, GccVerdicts::Verdict> gccByLoop_;
  /// By place and by the function that holds it.
  llvm::MapVector<std::pair<Location, const void *>, Instance,
                  std::map<std::pair<Location, const void *>, unsigned>>
      instances_;
  Report report_;
};

} // namespace lanelint
