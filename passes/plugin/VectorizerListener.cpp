#include "passes/plugin/VectorizerListener.h"

#include "core/Text.h"
#include "passes/cpu/loops/Verdicts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/PassInstrumentation.h>

namespace lanelint {

using namespace llvm;

VectorizerListener::VectorizerListener(FunctionAnalysisManager &analyses,
                                       PassInstrumentationCallbacks &callbacks)
    : analyses_(analyses) {
  callbacks.registerBeforeNonSkippedPassCallback([this](StringRef pass, const Any &unit) {
    if (pass == kVectorizerPass)
      before(const_cast<Function &>(*functionOf(unit)));
  });
  callbacks.registerAfterPassCallback([this](StringRef pass, const Any &unit, const auto &) {
    if (pass == kVectorizerPass && remarks_)
      after(*functionOf(unit));
  });
}

void VectorizerListener::before(Function &function) {
  if (heard_.contains(function.getName().str()) ||
      analyses_.getResult<LoopAnalysis>(function).empty())
    return;
  positions_.clear();
  for (const auto [position, block] : enumerate(function))
    positions_[&block] = position;
  remarks_.emplace(function.getContext(), /*passesOn=*/true).listen(function, analyses_);
}

void VectorizerListener::after(const Function &function) {
  for (const auto &[header, verdict] : remarks_->heard())
    heard_[function.getName().str()][positions_.lookup(header)] = verdict;
  remarks_.reset();
}

std::string VectorizerListener::encode() const {
  std::string lines;
  for (const auto &[function, verdicts] : heard_)
    for (const auto &[header, verdict] : verdicts)
      lines += text("{0} {1} {2} {3} {4} {5}\n", toHex(function), header, verdict.width,
                    verdict.unprofitable, verdict.disabled, toHex(verdict.reason));
  return lines;
}

HeardVerdicts VectorizerListener::decode(StringRef encoded) {
  HeardVerdicts heard;
  for (const StringRef line : split(encoded, '\n')) {
    const auto words = to_vector(split(line, ' '));
    unsigned header = 0;
    unsigned width = 0;
    if (words.size() == 6 && to_integer(words[1], header) && to_integer(words[2], width))
      heard[fromHex(words[0])][header] = {width, words[3] == "true", words[4] == "true",
                                          fromHex(words[5])};
  }
  return heard;
}

} // namespace lanelint
