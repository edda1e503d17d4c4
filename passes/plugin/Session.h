// What the plugin's passes share in one pipeline. In the compiler itself they only read the module.
#pragma once

#include "passes/plugin/ForkedCompiler.h"
#include "passes/plugin/LoopWatch.h"
#include "passes/plugin/VectorizerListener.h"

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

  /// After inlining: a fork goes on to the vectorizer and stops there. In `endWatch` it is told
  /// what the compiler's vectorizer made of the loops.
  void watchLoops(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
  void endWatch(const llvm::Module &module);
  /// The pipeline that is being built calls those two.
  void expectWatch() { watchExpected_ = true; }

  /// All of that, for a pipeline that names the pass. If it has no vectorizer, -O2 stands in.
  void checkAll(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

  void printWarps(llvm::Module &module);

private:
  /// Whether there are source locations. Says so if there are none.
  bool isLocated(const llvm::Module &module);
  /// Returns in both processes; in the fork with the settings read. Empty if there is no fork.
  std::optional<ForkedCompiler> split(const llvm::Module &module, llvm::StringRef subject);
  void print(llvm::Expected<std::string> result, const llvm::Module &module,
             llvm::StringRef subject);
  /// Returns true in the fork. In the compiler it waits for the fork's answer, and prints it.
  bool enterFork(const llvm::Module &module, llvm::StringRef subject);
  [[noreturn]] void answer(Report report, std::string (*describe)(const Report &));
  void startWatch(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
  void sayOnce(const llvm::Module &module, llvm::StringRef notice);

  llvm::PassBuilder &builder_;
  bool watchExpected_ = false;
  bool checkedEarly_ = false;
  bool checkedLoops_ = false;
  std::set<std::string> said_;
  /// The fork that waits for the listener's verdicts.
  std::optional<ForkedCompiler> watcher_;
  std::optional<VectorizerListener> listener_;

  // The rest is set in a fork only.
  std::optional<ForkedCompiler> fork_;
  Settings settings_;
  std::optional<LoopWatch> watch_;
  bool assumesPipeline_ = false;
};

} // namespace lanelint
