#include "passes/cpu/loops/WrappingCounter.h"

#include "core/Text.h"

#include <llvm/IR/PatternMatch.h>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

std::optional<Obstacle> findWrappingCounter(const LoopView &view) {
  const ICmpInst *test = view.loop.getLatchCmpInst();
  if (!test || !isa<SCEVCouldNotCompute>(view.evolution.getBackedgeTakenCount(&view.loop)))
    return std::nullopt;
  for (const unsigned side : {0, 1}) {
    Instruction *step = nullptr;
    if (!view.loop.isLoopInvariant(test->getOperand(1 - side)) ||
        !match(test->getOperand(side), m_ZExt(m_Instruction(step))) ||
        step->getOpcode() != Instruction::Add || !view.stepOf(*step, view.loop))
      continue;
    const SourceMap &source = view.context.source;
    const Statement *loop = source.loopAround(source.place(*test));
    const std::string name = loop && !loop->counter.empty() ? quote(loop->counter) : "the counter";
    return Obstacle{.message = text("{0} has {1} bits and may wrap before it reaches its {2}-bit "
                                    "bound, so the trip count is not known",
                                    name, step->getType()->getIntegerBitWidth(),
                                    test->getOperand(0)->getType()->getIntegerBitWidth()),
                    .advice = text("give {0} the type of the bound", name),
                    .lift =
                        [step, &view] {
                          for (Instruction *instruction : view.instructions())
                            if (instruction->getType() == step->getType() &&
                                isa<OverflowingBinaryOperator>(instruction) &&
                                view.stepOf(*instruction, view.loop))
                              instruction->setHasNoUnsignedWrap();
                        },
                    .rule = kSimdControlFlow};
  }
  return std::nullopt;
}

} // namespace lanelint
