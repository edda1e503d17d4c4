#include "passes/cpu/loops/Loops.h"

#include "core/Cancellation.h"
#include "passes/cpu/loops/Verdicts.h"

#include <llvm/Passes/PassBuilder.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Holds each function back when the pipeline brings it to the vectorizer, so that its loops can be
/// examined as the vectorizer would meet them. That also saves the time of the later passes.
class Gate {
public:
  bool lets(StringRef pass, const Any &unit) {
    if (isCancelled())
      return false;
    const Function *function = functionOf(unit);
    if (!open_ && pass == kVectorizerPass)
      held_.insert(function);
    return open_ || (function ? !held_.contains(function) : held_.empty());
  }
  void open() { open_ = true; }

private:
  DenseSet<const Function *> held_;
  bool open_ = false;
};

/// Comes last in the pipeline, whose analysis managers know the target.
struct JudgePass : PassInfoMixin<JudgePass> {
  Gate &gate;
  Verdicts &verdicts;

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    gate.open();
    verdicts.judge(module,
                   analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                   /*experiments=*/true);
    // Nothing is left for the rest of the pipeline to spend time on.
    for (Function &function : module)
      function.deleteBody();
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

} // namespace

const Function *functionOf(const Any &unit) {
  if (const auto *const *function = any_cast<const Function *>(&unit))
    return *function;
  const auto *const *loop = any_cast<const Loop *>(&unit);
  return loop ? (*loop)->getHeader()->getParent() : nullptr;
}

Report analyzeLoops(Module &module, RunPipeline runPipeline, const SourceMap &source,
                    const Settings &settings, const GccVerdicts *gcc) {
  Verdicts verdicts(module, source, settings, gcc);
  Gate gate;
  if (verdicts.hasLoops())
    runPipeline([&](PassBuilder &builder) {
      builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
          [&](StringRef pass, const Any &unit) {
            verdicts.expect(pass);
            return gate.lets(pass, unit);
          });
      builder.registerOptimizerLastEPCallback(
          [&](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
            passes.addPass(JudgePass{{}, gate, verdicts});
          });
    });
  return verdicts.report();
}

} // namespace lanelint
