#include "passes/cpu/hazards/Hazards.h"

#include "core/Cancellation.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/cpu/hazards/Alignment.h"
#include "passes/cpu/hazards/Flatten.h"
#include "passes/cpu/hazards/Tails.h"
#include "passes/cpu/hazards/Wording.h"
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using namespace llvm;
using namespace intrinsics;

namespace {

constexpr unsigned kMostSizes = 6;
/// A function whose runs were cut short is run again with so many times the steps.
constexpr std::array<unsigned, 2> kMoreEfforts{4, 32};
/// After this many steps in one file, a function in a header that only passes on to loops without
/// a fault is no longer run. A library of templates has thousands.
constexpr std::uint64_t kStepsForWrappers = 8'000'000;

Location placeOfLoop(const Instruction &instruction, const SourceMap &source) {
  const MDNode *id = instruction.getMetadata(LLVMContext::MD_loop);
  return id && id->getNumOperands() > 1 ? source.place(dyn_cast<DILocation>(id->getOperand(1)))
                                        : Location();
}

/// Whether it lies in a header, and has loops, but only those of its callees.
bool isWrapper(const Function &function) {
  const DISubprogram *program = function.getSubprogram();
  bool hasLoops = false;
  for (const BasicBlock &block : function)
    if (const Instruction *end = block.getTerminator(); end->hasMetadata(LLVMContext::MD_loop)) {
      if (!end->getDebugLoc() || !end->getDebugLoc().getInlinedAt())
        return false;
      hasLoops = true;
    }
  return hasLoops && sys::path::filename(program->getFilename()) !=
                         sys::path::filename(function.getParent()->getSourceFileName());
}

/// Whether a loop counts between two constants in whole steps, and so has no tail to judge.
bool takesWholeSteps(const Loop &loop) {
  using namespace PatternMatch;
  const BasicBlock *exiting = loop.getExitingBlock();
  const auto *branch = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
  Value *counter = nullptr;
  const APInt *end = nullptr;
  CmpPredicate test;
  BinaryOperator *update = nullptr;
  Value *start = nullptr;
  Value *step = nullptr;
  return branch && branch->isConditional() &&
         match(branch->getCondition(),
               m_ICmp(test, m_ZExtOrSExtOrSelf(m_Value(counter)), m_APInt(end))) &&
         !ICmpInst::isNonStrictPredicate(test) && isa<PHINode>(counter) &&
         matchSimpleRecurrence(cast<PHINode>(counter), update, start, step) &&
         isa<ConstantInt>(start) && isa<ConstantInt>(step) && !cast<ConstantInt>(step)->isZero() &&
         (end->getSExtValue() - cast<ConstantInt>(start)->getSExtValue()) %
                 cast<ConstantInt>(step)->getSExtValue() ==
             0;
}

/// What the runs of one function showed.
struct Examination {
  const Root *root = nullptr;
  std::vector<TailFault> tails;
  std::vector<AlignmentFault> alignments;
  /// The loops that were run and showed no fault, and whether their size varied.
  std::map<Location, bool> cleared;
  /// The loops that a limit on steps kept from a verdict.
  std::vector<Frame> unfinished;
  std::uint64_t steps = 0;
};

class Examiner {
public:
  Examiner(const Root &root, const SourceMap &source, unsigned effort)
      : slice_(*root.function), machine_(slice_, effort), describe_{machine_, source},
        alignment_(describe_), result_{&root} {}

  Examination run() {
    if (slice_.vectorLoops.empty() && !slice_.hasAlignedAccess && !slice_.hasDeclaredArray)
      return std::move(result_);
    InputSet sizes = 0;
    for (const std::uint64_t value : {1, 0, 256})
      sizes |= probe({.others = value});
    const bool pins =
        any_of(machine_.inputs(), [](const Input &input) { return input.pin.has_value(); });
    if (pins)
      sizes |= probe({.pinned = true}) | probe({.others = 256, .pinned = true});
    SmallVector<unsigned> inputs;
    for (; sizes != 0 && inputs.size() < kMostSizes; sizes &= sizes - 1)
      inputs.push_back(countr_zero(sizes));
    for (const unsigned input : inputs)
      inspectAlignment(input);
    for (const std::uint64_t others : {1, 0, 2})
      for (const unsigned input : inputs) {
        sweep({.varied = input, .others = others}, false);
        if (pins && others == 1)
          sweep({.varied = input, .pinned = true}, false);
      }
    // Sizes that are asserted to be equal.
    for (const unsigned input : inputs)
      sweep({.varied = input, .pinned = true}, true);
    for (const Loop *loop : slice_.vectorLoops)
      if (const auto frames = describe_.frames(*loop);
          (alwaysCutShort_ || cutShort_.contains(loop)) && !judged_.contains(loop) &&
          !constant_.contains(loop) && !frames.empty() && !takesWholeSteps(*loop) &&
          !onlyDrives(*loop) && !callsForEachPanel(*loop))
        result_.unfinished.push_back(frames.front());
    result_.alignments = alignment_.faults();
    result_.steps = machine_.steps();
    // Where the loop needs a round size anyway, a pitch of that size has the same cause.
    std::erase_if(result_.alignments, [&](const AlignmentFault &fault) {
      return fault.access.frames.empty() ||
             (fault.size && any_of(result_.tails, [&](const TailFault &tail) {
                return !tail.hasTail && tail.step != 0 && tail.bound.name == fault.size->name;
              }));
    });
    return std::move(result_);
  }

private:
  /// Runs with every input at one value, and returns those that bound a vector loop.
  InputSet probe(Valuation valuation) {
    const Run run = machine_.run(valuation);
    valuation.skew = kDefaultAlignment;
    alignment_.inspect(run);
    if (run.end != Run::End::Refused)
      alignment_.inspect(machine_.run(valuation));
    append_range(result_.tails, judgeWideAccesses(run, describe_));
    alwaysCutShort_ &= run.end == Run::End::OutOfSteps || valuation.others == 0;
    InputSet sizes = 0;
    for (const Loop *loop : slice_.vectorLoops) {
      const Run::Trips trips = run.loops.lookup(loop);
      sizes |= trips.inputs;
      bounds_[loop] |= trips.inputs;
      if (trips.count > 0 && trips.inputs == 0 && run.end == Run::End::Returned &&
          !constant_.contains(loop) && !judged_.contains(loop)) {
        constant_.insert(loop);
        record(*loop, judgeConstantTail(*loop, run, describe_), false);
      }
    }
    return sizes;
  }

  /// Whether it runs another vector loop for each row or chunk, and has no long steps of its own.
  [[nodiscard]] bool onlyDrives(const Loop &loop) const {
    const auto takesLongSteps = [](const PHINode &counter) {
      BinaryOperator *update = nullptr;
      Value *start = nullptr;
      Value *step = nullptr;
      return matchSimpleRecurrence(&counter, update, start, step) && isa<ConstantInt>(step) &&
             cast<ConstantInt>(step)->getValue().abs().ugt(1);
    };
    return none_of(loop.getHeader()->phis(), takesLongSteps) &&
           any_of(loop.getSubLoops(),
                  [&](const Loop *inner) { return is_contained(slice_.vectorLoops, inner); });
  }

  /// Whether its vector accesses all lie in the loops of its callees, and those follow a size. Each
  /// panel's tail is then theirs to handle.
  [[nodiscard]] bool callsForEachPanel(const Loop &loop) const {
    const size_t depth = describe_.frames(loop).size();
    bool followsSize = false;
    for (const BasicBlock *block : loop.blocks())
      for (const Step &step : slice_.block(block).steps) {
        if (!step.memory || !step.memory->isVector)
          continue;
        if (describe_.frames(*step.loop).size() <= depth)
          return false;
        followsSize |= bounds_.lookup(step.loop) != 0;
      }
    return followsSize;
  }

  /// Two rows show a bad pitch, and a ragged size a bad start.
  void inspectAlignment(unsigned input) {
    if (!slice_.hasAlignedAccess)
      return;
    const bool tested = any_of(machine_.objects(), [](const Object &o) { return o.tested; });
    for (const std::uint64_t size : {9, 17, 67, 256})
      for (const std::uint64_t skew : {0, 16, 8, 32})
        if ((tested || skew == 0 || (skew == 16 && size == 256)) && !machine_.spent())
          alignment_.inspect(machine_.run({input, size, 2, skew, true}));
  }

  void sweep(Valuation valuation, bool along) {
    Sweep runs(machine_, valuation, along);
    const InputSet varied = InputSet{1} << *valuation.varied;
    for (const Loop *loop : slice_.vectorLoops) {
      if (judged_.contains(loop) || !(bounds_.lookup(loop) & varied))
        continue;
      TailVerdict verdict = judgeTail(*loop, runs, describe_);
      bool cutShort = runs.wasCutShort();
      // The rows of a large matrix are too many to run, so the first stands for them.
      if (!verdict.judged && !along && cutShort) {
        Valuation focused = valuation;
        focused.focus = loop;
        Sweep row(machine_, focused, along);
        verdict = judgeTail(*loop, row, describe_);
        cutShort = row.wasCutShort();
      }
      if (cutShort && !along && valuation.others == 1)
        cutShort_.insert(loop);
      if (!verdict.judged)
        continue;
      judged_.insert(loop);
      record(*loop, std::move(verdict.fault), true);
    }
  }

  void record(const Loop &loop, std::optional<TailFault> fault, bool varied) {
    const SmallVector<Frame, 2> frames = describe_.frames(loop);
    if (frames.empty() || (fault && fault->loop.empty()))
      return;
    if (fault)
      result_.tails.push_back(std::move(*fault));
    else
      result_.cleared[frames.front().where] |= varied;
  }

  const Slice slice_;
  Machine machine_;
  const Describer describe_;
  AlignmentJudge alignment_;
  DenseMap<const Loop *, InputSet> bounds_;
  DenseSet<const Loop *> judged_;
  DenseSet<const Loop *> constant_;
  DenseSet<const Loop *> cutShort_;
  /// Whatever its inputs, the function takes too long.
  bool alwaysCutShort_ = true;
  Examination result_;
};

/// Whether a fault of a function on its own still counts, given what its callers do.
bool stands(const TailFault &fault, const Root &root, ArrayRef<Examination> all) {
  const Location &loop = fault.loop.front().where;
  for (const Examination &caller : all) {
    if (!caller.root->inlined.contains(root.function))
      continue;
    // A caller with a fault of its own reports it. A fixed size vouches only for a helper, since
    // any other function can be called from elsewhere.
    const auto cleared = caller.cleared.find(loop);
    if (cleared != caller.cleared.end() && (cleared->second || root.isHelper))
      return false;
  }
  if (!root.isHelper || fault.bound.name.empty())
    return true;
  // No run of a caller got this far, and one of them may check the size. A tail says that none
  // does.
  return fault.hasTail && fault.bound.value > fault.step &&
         (fault.parameter ? root.passedOn.contains(*fault.parameter) : true);
}

bool hasScalableVectors(const Function &function) {
  return any_of(instructions(function),
                [](const Instruction &each) { return each.getType()->isScalableTy(); });
}

bool stands(const AlignmentFault &fault, const Root &root) {
  // A helper's callers decide what it is given.
  return !root.isHelper ||
         (!fault.size && (fault.kind != AlignmentFault::Kind::OffContract) &&
          (fault.kind != AlignmentFault::Kind::Unpromised || fault.array.name != "this"));
}

} // namespace

std::vector<Finding> findVectorHazards(const Module &module, const SourceMap &source,
                                       const Settings &settings) {
  if (!settings.enabled(kSimdMissingTail) && !settings.enabled(kSimdMisalignedAccess))
    return {};
  const Flattened flattened = flatten(module, source);
  std::vector<Examination> all;
  all.reserve(flattened.roots.size());
  // Callees come first, and a loop that has a verdict there needs no more steps in a caller.
  std::set<Location> settled;
  DenseSet<const Function *> faulty;
  std::uint64_t steps = 0;
  for (const Root &root : flattened.roots) {
    // A caller may show that a callee's fault cannot happen.
    if (isCancelled() ||
        (steps > kStepsForWrappers && isWrapper(*root.function) &&
         none_of(faulty, [&](auto *callee) { return root.inlined.contains(callee); })))
      continue;
    const auto examine = [&](unsigned effort) {
      Examination made = Examiner(root, source, effort).run();
      std::erase_if(made.unfinished,
                    [&](const Frame &loop) { return settled.contains(loop.where); });
      return made;
    };
    all.push_back(examine(1));
    for (const unsigned effort : kMoreEfforts)
      if (!all.back().unfinished.empty())
        all.back() = examine(effort);
    steps += all.back().steps;
    if (!all.back().tails.empty())
      faulty.insert(root.function);
    for (const Instruction &instruction : instructions(*root.function))
      if (const Location loop = placeOfLoop(instruction, source))
        settled.insert(loop);
  }

  // One finding for a place: the first, which has the shortest chain of calls, or the surest.
  std::map<FindingKey, Finding> found;
  const auto add = [&](const Finding &finding) {
    Finding &kept = found.try_emplace(finding.key(), finding).first->second;
    if (finding.severity > kept.severity)
      kept = finding;
    for (const Location &place : finding.related)
      if (!is_contained(kept.related, place))
        kept.related.push_back(place);
  };
  for (const Examination &examination : all) {
    const Function &function = *examination.root->function;
    const bool scales = hasScalableVectors(function);
    for (const TailFault &fault : examination.tails) {
      if (!stands(fault, *examination.root, all) ||
          (scales && !getVScaleRange(&function, 32).contains(APInt(32, kVectorScale))))
        continue;
      Finding finding = findingFor(fault, source);
      if (scales)
        finding.assumptions.push_back(
            text("scalable vectors are taken to have {0} bits", 128 * kVectorScale));
      add(finding);
    }
    for (const AlignmentFault &fault : examination.alignments)
      if (stands(fault, *examination.root))
        add(findingFor(fault, source));
    for (const Frame &loop : examination.unfinished)
      add(notAnalyzed(
          kSimdNotAnalyzed, loop.where, loop.function,
          "the loop's tail was not checked, because its function takes too many steps to run",
          "move the loop into a function of its own that takes the size as a parameter"));
  }
  const auto findings = make_second_range(found);
  return {findings.begin(), findings.end()};
}

} // namespace lanelint
