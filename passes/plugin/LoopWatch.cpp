#include "passes/plugin/LoopWatch.h"

#include "passes/plugin/IrFacts.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/SaveAndRestore.h>

namespace lanelint {

using namespace llvm;

namespace {

constexpr StringLiteral kVectorizer = "LoopVectorizePass";

} // namespace

LoopWatch::LoopWatch(Module &module, FunctionAnalysisManager &analyses,
                     PassInstrumentationCallbacks &callbacks, const Settings &settings)
    : analyses_(analyses), facts_(readLoopFacts(module)), source_(facts_),
      verdicts_(module, source_, settings, nullptr) {
  for (const Function &function : module)
    if (any_of(function, [&](const BasicBlock &block) {
          const Location where = source_.place(loopClosedBy(block).first);
          return where && !settings.excludes(where.file);
        }))
      waiting_.insert(&function);
  callbacks.registerShouldRunOptionalPassCallback(
      [this](StringRef pass, const Any &unit) { return lets(pass, unit); });
  callbacks.registerAfterPassCallback([this](StringRef pass, const Any &, const auto &) {
    if (pass == kVectorizer && std::exchange(vectorizing_, false))
      verdicts_.after();
  });
}

bool LoopWatch::lets(StringRef pass, const Any &unit) {
  const Function *function = functionOf(unit);
  if (busy_ || !function)
    return busy_ || !metVectorizer_;
  if (pass != kVectorizer)
    return waiting_.contains(function);
  metVectorizer_ = true;
  const SaveAndRestore own(busy_, true);
  vectorizing_ = waiting_.erase(function) && !function->hasOptNone() &&
                 verdicts_.before(const_cast<Function &>(*function), analyses_);
  return vectorizing_;
}

Report LoopWatch::conclude() {
  busy_ = true;
  verdicts_.conclude(analyses_);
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
