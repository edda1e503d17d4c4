#include "passes/cpu/loops/Remarks.h"

#include "core/Paths.h"
#include "core/Report.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

namespace lanelint {

using namespace llvm;

namespace {
constexpr StringLiteral kVectorizer = "loop-vectorize";
} // namespace

class Remarks::Handler : public DiagnosticHandler {
public:
  explicit Handler(Remarks &remarks) : remarks_(remarks) {}

  [[nodiscard]] bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return remarks_.passesOn_ && remarks_.previous_->isAnalysisRemarkEnabled(pass);
  }
  [[nodiscard]] bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return remarks_.passesOn_ && remarks_.previous_->isMissedOptRemarkEnabled(pass);
  }
  [[nodiscard]] bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return remarks_.passesOn_ && remarks_.previous_->isPassedOptRemarkEnabled(pass);
  }
  [[nodiscard]] bool isAnyRemarkEnabled() const override { return remarks_.wanted_; }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    const auto *remark = dyn_cast<DiagnosticInfoIROptimization>(&info);
    // An analysis remark about a loop with a pragma comes with an empty pass name.
    if (remark && (remark->getPassName() == kVectorizer || remark->getPassName().empty()))
      noteVerdict(*remark);
    else if (remark && remark->isPassed() && remark->isLocationAvailable())
      noteRemoval(*remark);
    return !remarks_.passesOn_ || remarks_.previous_->handleDiagnostics(info);
  }

private:
  void noteVerdict(const DiagnosticInfoIROptimization &remark) {
    VectorizerVerdict &verdict = remarks_.verdicts_[remark.getCodeRegion()];
    const StringRef name = remark.getRemarkName();
    verdict.unprofitable |= name == "VectorizationNotBeneficial" || name == "Interleaved";
    verdict.disabled |=
        name == "MissedExplicitlyDisabled" || name == "AllDisabled" || name == "MissedForceOnly";
    for (const auto &argument : remark.getArgs())
      if (name == "Vectorized" && argument.Key == "VectorizationFactor") {
        StringRef factor = argument.Val;
        factor.consume_front("vscale x ");
        to_integer(factor, verdict.width);
      }
    const std::string message = remark.getMsg();
    if (StringRef reason = message;
        reason.consume_front("loop not vectorized: ") && verdict.reason.empty())
      verdict.reason = reason.split('\n').first.split(". ").first.lower();
  }

  void noteRemoval(const DiagnosticInfoIROptimization &remark) {
    const bool idiom = remark.getPassName() == "loop-idiom";
    if (!idiom && remark.getRemarkName() != "FullyUnrolled")
      return;
    const DiagnosticLocation where = remark.getLocation();
    remarks_.removals_.try_emplace(
        {canonicalPath(where.getAbsolutePath()), where.getLine(), where.getColumn()},
        idiom ? Reason(Reason::BecameLibraryCall) : "it was unrolled completely");
  }

  Remarks &remarks_;
};

Remarks::Remarks(LLVMContext &context, bool passesOn)
    : context_(context), previous_(context.getDiagnosticHandler()), passesOn_(passesOn) {
  context.setDiagnosticHandler(std::make_unique<Handler>(*this));
}

Remarks::~Remarks() { context_.setDiagnosticHandler(std::move(previous_)); }

void Remarks::expect(StringRef pass) {
  wanted_ =
      is_contained({"LoopIdiomRecognizePass", "LoopFullUnrollPass", kVectorizerPass.data()}, pass);
}

std::map<const BasicBlock *, VectorizerVerdict>
Remarks::vectorize(Function &function, FunctionAnalysisManager &analyses) {
  listen(function, analyses);
  expect(kVectorizerPass);
  FunctionPassManager passes;
  passes.addPass(LoopVectorizePass());
  passes.run(function, analyses);
  return heard();
}

void Remarks::listen(Function &function, FunctionAnalysisManager &analyses) {
  headers_.clear();
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost())
      for (const BasicBlock *block : loop->blocks())
        headers_.emplace_back(block, loop->getHeader());
  verdicts_.clear();
}

std::map<const BasicBlock *, VectorizerVerdict> Remarks::heard() {
  std::map<const BasicBlock *, VectorizerVerdict> byHeader;
  for (const auto &[block, header] : headers_) {
    const VectorizerVerdict &part = verdicts_[block];
    VectorizerVerdict &whole = byHeader[header];
    whole = {std::max(whole.width, part.width), whole.unprofitable || part.unprofitable,
             whole.disabled || part.disabled, whole.reason.empty() ? part.reason : whole.reason};
  }
  return byHeader;
}

unsigned Remarks::packAccumulators(Function &function, const BasicBlock &header,
                                   FunctionAnalysisManager &analyses) {
  const auto scalars = [&] {
    return count_if(header.phis(),
                    [](const PHINode &phi) { return phi.getType()->isFloatingPointTy(); });
  };
  if (scalars() >= 4) {
    FunctionPassManager passes;
    passes.addPass(SLPVectorizerPass());
    passes.run(function, analyses);
  }
  for (const PHINode &phi : header.phis())
    if (const auto *vector = dyn_cast<FixedVectorType>(phi.getType()); vector && scalars() == 0)
      return vector->getNumElements();
  return 0;
}

} // namespace lanelint
