#include "passes/plugin/LoopWatch.h"

#include "passes/plugin/IrFacts.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>

namespace lanelint {

using namespace llvm;

LoopWatch::LoopWatch(Module &module, FunctionAnalysisManager &analyses,
                     PassInstrumentationCallbacks &callbacks, const Settings &settings)
    : module_(module), analyses_(analyses), facts_(readLoopFacts(module)), source_(facts_),
      verdicts_(module, source_, settings, nullptr) {
  for (const Function &function : module)
    if (any_of(function, [&](const BasicBlock &block) {
          const Location where = source_.place(loopClosedBy(block).first);
          return where && !settings.excludes(where.file);
        }))
      waiting_.insert(&function);
  callbacks.registerShouldRunOptionalPassCallback(
      [this](StringRef pass, const Any &unit) { return lets(pass, unit); });
}

bool LoopWatch::lets(StringRef pass, const Any &unit) {
  const Function *function = functionOf(unit);
  verdicts_.expect(pass);
  if (busy_ || !function)
    return busy_ || !metVectorizer_;
  if (pass == kVectorizerPass) {
    metVectorizer_ = true;
    waiting_.erase(function);
  }
  return waiting_.contains(function);
}

Report LoopWatch::conclude(const HeardVerdicts *heard) {
  busy_ = true;
  if (metVectorizer_)
    verdicts_.judge(module_, analyses_, /*experiments=*/false, heard);
  Report report = verdicts_.report();
  const auto isOff = [](const LoopRecord &loop) { return loop.reason.is(Reason::TurnedOff); };
  const bool off = any_of(report.loops, isOff) && report.findings.empty() &&
                   none_of(report.loops, std::mem_fn(&LoopRecord::vectorized));
  if (off || (!metVectorizer_ && !waiting_.empty()))
    report.notices.emplace_back(
        "loops were not analyzed, because the vectorizer does not run on them in this compile; it "
        "needs -O2 or more, without -flto=thin");
  for (Finding &finding : report.findings)
    if (finding.level != Level::Note)
      finding.assumptions.emplace_back("nothing else holds the loop back, as no remedy was tried");
  return report;
}

} // namespace lanelint
