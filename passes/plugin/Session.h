// What the plugin's passes share in one pipeline. In the compiler itself they only read the module.
#pragma once

#include "passes/plugin/ForkedCompiler.h"
#include "passes/plugin/LoopWatch.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lanelint {

class Session {
public:
  /// The builder must outlive the run of its pipeline.
  explicit Session(llvm::PassBuilder &builder) : builder_(builder) {}

  /// Before any optimization: the kernels, or the hazards of vector code.
  void checkEarly(llvm::Module &module);

  /// After inlining: a fork runs on ahead to the vectorizer, and `endWatch` is where it stops.
  void watchLoops(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
  void endWatch();
  /// The pipeline that is being built calls those two.
  void expectWatch() { watchExpected_ = true; }

  /// All of that, for a pipeline that names the pass. If it has no vectorizer, -O2 stands in.
  void checkAll(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

  void printWarps(llvm::Module &module);

private:
  /// Whether there are source locations. Says so if there are none.
  bool isLocated(const llvm::Module &module);
  /// Returns true in the fork, with the settings read. In the compiler it prints the fork's answer.
  bool enterFork(const llvm::Module &module, llvm::StringRef subject);
  [[noreturn]] void answer(Report report, std::string (*describe)(const Report &));
  void startWatch(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
  void sayOnce(const llvm::Module &module, llvm::StringRef notice);

  llvm::PassBuilder &builder_;
  bool watchExpected_ = false;
  bool checkedEarly_ = false;
  bool checkedLoops_ = false;
  std::set<std::string> said_;

  // The rest is set in a fork only.
  std::optional<ForkedCompiler> fork_;
  Settings settings_;
  std::optional<LoopWatch> watch_;
  bool assumesPipeline_ = false;
};

} // namespace lanelint
