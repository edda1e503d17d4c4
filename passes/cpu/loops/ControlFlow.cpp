// simd-control-flow: an early exit or an uncountable trip count stops vectorization.
#include "core/Text.h"
#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/LoopSlice.h"
#include "passes/cpu/loops/Recurrences.h"
#include "passes/cpu/loops/WrappingCounter.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// A test that can end the loop and that no counter decides.
struct DataExit {
  /// Where the test's result is used.
  Use *use;
  /// The result with which the loop goes on.
  bool staysOn;
};

struct Exits {
  SmallVector<DataExit> uncounted;
  bool counted = false;
  SwitchInst *choice = nullptr;
};

/// The optimizer folds a `break` into the loop's own test, so conditions are taken apart.
void classify(Use &condition, bool staysOn, const LoopView &view, Exits &exits) {
  auto *user = dyn_cast<Instruction>(condition.get());
  if (user && view.loop.contains(user) && match(user, m_LogicalOp())) {
    for (Use &part : user->operands())
      if (!isa<Constant>(part))
        classify(part, staysOn, view, exits);
  } else if (isa<ICmpInst>(condition) && all_of(user->operand_values(), [&](Value *side) {
               return view.stepOf(*side, view.loop) != nullptr;
             })) {
    exits.counted = true;
  } else if (!view.loop.isLoopInvariant(condition)) {
    exits.uncounted.push_back({&condition, staysOn});
  }
}

Exits findExits(const LoopView &view) {
  Exits exits;
  SmallVector<BasicBlock *> exiting;
  view.loop.getExitingBlocks(exiting);
  for (BasicBlock *block : exiting) {
    if (auto *branch = dyn_cast<BranchInst>(block->getTerminator()))
      classify(branch->getOperandUse(0), view.loop.contains(branch->getSuccessor(0)), view, exits);
    else if (auto *choice = dyn_cast<SwitchInst>(block->getTerminator()))
      exits.choice = choice;
  }
  return exits;
}

/// Makes the loop note the tests in a flag and go on. With no counted exit, it gets one.
void runToTheEnd(const Exits &exits, const LoopView &view) {
  // The element that was loaded for the test is handed to the next iteration.
  for (const Recurrence &recurrence : findRecurrences(view))
    if (recurrence.kind == Recurrence::Kind::ReusedLoad)
      cut(recurrence, view);
  BasicBlock &header = *view.loop.getHeader();
  IRBuilder<> builder(&*header.getParent()->getEntryBlock().begin());
  Type *word = builder.getInt32Ty();
  Value *flag = builder.CreateAlloca(word);
  builder.CreateStore(builder.getInt32(0), flag);
  Value *count = opaqueValue(*builder.getInt64Ty(), builder.GetInsertPoint());
  builder.SetInsertPoint(header.begin());
  PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(header.getFirstInsertionPt());
  counter->addIncoming(builder.getInt64(0), view.loop.getLoopPreheader());
  counter->addIncoming(builder.CreateNUWAdd(counter, builder.getInt64(1)),
                       view.loop.getLoopLatch());

  for (const DataExit &exit : exits.uncounted) {
    builder.SetInsertPoint(cast<Instruction>(exit.use->getUser()));
    builder.CreateStore(
        builder.CreateOr(builder.CreateLoad(word, flag), builder.CreateZExt(*exit.use, word)),
        flag);
    const bool becomesBound = !exits.counted && &exit == &exits.uncounted.back();
    exit.use->set(
        becomesBound
            ? builder.CreateICmp(exit.staysOn ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, counter, count)
            : builder.getInt1(exit.staysOn));
  }
  SmallVector<BasicBlock *> ends;
  view.loop.getUniqueExitBlocks(ends);
  for (BasicBlock *end : ends) {
    builder.SetInsertPoint(end->getFirstInsertionPt());
    keepAlive(*builder.CreateLoad(word, flag), end->getTerminator()->getIterator());
  }
}

std::string conditionOf(const Value &test, const LoopView &view) {
  const SourceMap &source = view.context.source;
  const auto *instruction = dyn_cast<Instruction>(&test);
  const Location where = instruction ? source.place(*instruction) : Location();
  if (const Statement *statement = source.deciding(where);
      statement && !statement->condition.empty())
    return quote(statement->condition);
  if (const CallSite *call = source.call(where))
    return text("a test inside '{0}'", call->callee);
  return "the data";
}

/// Whether leaving the loop prints something, as the check of a test's results does.
bool reportsOnExit(const LoopView &view) {
  SmallVector<BasicBlock *> exits;
  view.loop.getUniqueExitBlocks(exits);
  return any_of(exits, [&](const BasicBlock *exit) {
    return exit->getSinglePredecessor() != view.loop.getLoopLatch() &&
           any_of(*exit, [&](const Instruction &instruction) {
             const auto *call = dyn_cast<CallBase>(&instruction);
             const StringRef name =
                 call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
             return name.contains("printf") || name.contains("puts") || name.contains("fwrite") ||
                    name.contains("ostream") || name == "__assert_fail";
           });
  });
}

/// An assertion is gone from the builds in which speed counts.
bool assertsOnExit(const LoopView &view) {
  SmallVector<BasicBlock *> exits;
  view.loop.getUniqueExitBlocks(exits);
  return any_of(exits, [](const BasicBlock *exit) {
    const auto *call = dyn_cast_or_null<CallBase>(exit->getTerminator()->getPrevNode());
    return call && call->getCalledFunction() &&
           call->getCalledFunction()->getName() == "__assert_fail";
  });
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  const Exits exits = findExits(view);
  if (exits.choice)
    return Obstacle{text("the tests on {0} can leave the loop, which stops vectorization",
                         conditionOf(*exits.choice, view)),
                    "find where the loop ends first, and do the work in a second, counted loop",
                    /*hasRemedy=*/false};
  if (exits.uncounted.empty())
    return findWrappingCounter(view);
  const Value &test = **exits.uncounted.front().use;
  const std::string condition = conditionOf(test, view);
  const bool accumulates = any_of(view.loop.getHeader()->phis(), [&](PHINode &phi) {
    return !view.stepOf(phi, view.loop) &&
           !isa<LoadInst>(phi.getIncomingValueForBlock(view.loop.getLoopLatch()));
  });
  const bool works =
      accumulates || any_of(view.accesses, [](const LoopAccess &a) { return a.writes; });
  const bool readsArray = view.dependsOn(&test, [&](const Value *value) {
    const LoopAccess *load = view.accessOf(value);
    return load && load->walks();
  });
  // Looking a record up by a field gains nothing from vectors, which would have to gather it.
  const bool looksUp = !works && any_of(view.original().accesses, [](const LoopAccess &access) {
    return access.stride && access.walks() && !access.isContiguous() &&
           !getLoadStoreType(access.instruction)->isFloatingPointTy();
  });
  const std::string split =
      "find where the loop ends first, and do the work in a second, counted loop";
  // Text that runs to a terminator is short, or it is being parsed.
  const Statement *owner =
      isa<Instruction>(test)
          ? view.context.source.deciding(view.context.source.place(cast<Instruction>(test)))
          : nullptr;
  const bool isText =
      (!exits.counted || accumulates || (owner && owner->kind == Statement::Kind::Loop)) &&
      any_of(view.accesses, [](const LoopAccess &a) { return a.bytes == 1; });
  // Shifting elements along, as an insertion does.
  const bool moves = any_of(view.accesses, [&](const LoopAccess &store) {
    const LoopAccess *load =
        store.writes ? view.accessOf(store.instruction->getOperand(0)) : nullptr;
    return load && (!exits.counted || load->object == store.object);
  });
  Obstacle obstacle;
  if (exits.counted) {
    obstacle = {text("the early exit on {0} stops vectorization", condition),
                works
                    ? split
                    : "test a block of elements at a time with no exit, by ORing the results, and "
                      "leave between blocks",
                readsArray && !isText && !moves && exits.uncounted.size() <= 2 &&
                    (works || !reportsOnExit(view.original()))};
  } else {
    obstacle = {
        text("the trip count is not known in advance, because it depends on {0}", condition),
        readsArray ? split : "count the iterations with an integer",
        works && !isText && !moves && exits.uncounted.size() == 1};
  }
  obstacle.hasRemedy &= !looksUp && !assertsOnExit(view.original());
  obstacle.lift = [exits, &view] { runToTheEnd(exits, view); };
  return obstacle;
}

const Registered<LoopRule> kRule({kSimdControlFlow, LoopRule::Turn::Exit, explainFailure});

} // namespace
} // namespace lanelint
