#include "passes/cpu/loops/Verdicts.h"

#include "core/Cancellation.h"
#include "core/Text.h"
#include "passes/cpu/loops/GccCauses.h"
#include "passes/cpu/loops/LoopSlice.h"
#include "passes/cpu/loops/Screening.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

namespace lanelint {

using namespace llvm;

namespace {

/// A line of the loop itself. Without loop metadata the start is only a guess, so the branch back
/// is used.
const DILocation *lineOf(const Loop &loop) {
  const MDNode *id = loop.getLoopID();
  if (id &&
      any_of(id->operands(), [](const MDOperand &o) { return isa_and_nonnull<DILocation>(o); }))
    return loop.getStartLoc().get();
  const BasicBlock *latch = loop.getLoopLatch();
  return latch ? latch->getTerminator()->getDebugLoc().get() : nullptr;
}

/// AArch64 can add floats from a vector one lane after the other, which keeps their order.
bool sumsInOrder(Loop &loop) {
  if (getBooleanLoopAttribute(&loop, "llvm.loop.vectorize.enable") ||
      getOptionalIntLoopAttribute(&loop, "llvm.loop.vectorize.width") > 1)
    return false;
  return any_of(loop.getHeader()->phis(), [&](PHINode &phi) {
    RecurrenceDescriptor sum;
    return phi.getType()->isFloatingPointTy() &&
           RecurrenceDescriptor::isReductionPHI(&phi, &loop, sum) && sum.isOrdered();
  });
}

bool storesNothing(const Loop &loop) {
  return none_of(loop.blocks(), [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &each) { return each.mayWriteToMemory(); });
  });
}

/// A copy of a function for the vectorizers to change, made when it is first asked for.
class FunctionCopy {
public:
  FunctionCopy(Function &original, ArrayRef<Loop *> loops, FunctionAnalysisManager &analyses)
      : original_(original), loops_(loops), analyses_(analyses) {}

  Function &function() {
    if (!copy_) {
      ValueToValueMapTy map;
      copy_.emplace(*CloneFunction(&original_, map), analyses_);
      for (const Loop *loop : loops_)
        headers_[loop] = cast<BasicBlock>(map[loop->getHeader()]);
    }
    return **copy_;
  }
  const BasicBlock &headerOf(const Loop &loop) {
    function();
    return *headers_.at(&loop);
  }

private:
  Function &original_;
  ArrayRef<Loop *> loops_;
  FunctionAnalysisManager &analyses_;
  std::optional<ScratchFunction> copy_;
  DenseMap<const Loop *, const BasicBlock *> headers_;
};

} // namespace

LoopRecord describeUncompiled(const Statement &loop, bool isDead) {
  LoopRecord record{.where = loop.where, .function = loop.function};
  record.analyzed = !loop.uninstantiated && (isDead || !loop.notACandidate.empty());
  if (loop.uninstantiated)
    record.reason = Reason::NeverInstantiated;
  else if (!loop.notACandidate.empty())
    record.reason = loop.notACandidate;
  else
    record.reason = isDead ? Reason(Reason::ProducesNoCode) : "its function was not compiled";
  return record;
}

Verdicts::Verdicts(Module &module, const SourceMap &source, const Settings &settings,
                   const GccVerdicts *gcc)
    : source_(source), settings_(settings), gcc_(gcc), remarks_(module.getContext()) {
  for (const Function &function : module)
    for (const BasicBlock &block : function) {
      const Instruction *end = block.getTerminator();
      const MDNode *id = end ? end->getMetadata(LLVMContext::MD_loop) : nullptr;
      const auto *start =
          id && id->getNumOperands() > 1 ? dyn_cast<DILocation>(id->getOperand(1)) : nullptr;
      mayHaveLoops_ |= id != nullptr;
      if (const Statement *loop = source.loopAround(source.place(start))) {
        emitted_.insert(loop);
        if (function.hasOptNone())
          unoptimized_.insert(loop);
      }
    }
  if (gcc)
    for (const auto &[where, verdict] : gcc->loops)
      if (const Statement *loop = source.loopAround(where))
        gccByLoop_.emplace(loop, verdict);
}

std::optional<Verdicts::Instance> Verdicts::instanceOf(const Loop &loop) const {
  const DILocation *line = lineOf(loop);
  const DILocation *frame = source_.userFrame(line);
  if (!frame)
    return std::nullopt;
  Instance instance{.where = source_.place(frame),
                    .function = frame->getScope()->getSubprogram()->getName().str()};
  if (settings_.excludes(instance.where.file))
    return std::nullopt;
  if (frame != line) {
    // The loops inside containers and streams are not the user's algorithms.
    const CallSite *call = source_.call(instance.where);
    return call && call->isFree && call->inSystemHeader ? std::optional(instance) : std::nullopt;
  }
  // A directive also makes loops of its own, which copy and combine arrays.
  if (const OpenMpDirective *directive = source_.directiveAt(instance.where);
      directive && (!directive->loop || loop.getHeader()->getName().starts_with("omp.array")))
    return std::nullopt;
  instance.statement = source_.loopAround(instance.where);
  if (!instance.statement)
    return std::nullopt;
  instance.where = instance.statement->where;
  return instance;
}

bool Verdicts::canonicalize(Function &function, FunctionAnalysisManager &analyses) const {
  if (none_of(analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder(),
              [&](const Loop *loop) { return source_.userFrame(lineOf(*loop)); }))
    return false;
  FunctionPassManager canonical;
  canonical.addPass(LoopSimplifyPass());
  canonical.addPass(LCSSAPass());
  canonical.run(function, analyses);
  return true;
}

void Verdicts::collect(Function &function, FunctionAnalysisManager &analyses,
                       const HeardVerdicts *heard) {
  std::map<const BasicBlock *, VectorizerVerdict> verdicts;
  if (heard) {
    const auto own = heard->find(function.getName().str());
    if (own == heard->end())
      return;
    for (const auto [position, block] : enumerate(function))
      if (const auto verdict = own->second.find(position); verdict != own->second.end())
        verdicts[&block] = verdict->second;
  }
  if (!canonicalize(function, analyses))
    return;
  const auto loops = analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder();
  FunctionCopy copy(function, loops, analyses);
  if (!heard) {
    auto ofCopy = remarks_.vectorize(copy.function(), analyses);
    for (const Loop *loop : loops)
      verdicts[loop->getHeader()] = ofCopy[&copy.headerOf(*loop)];
  }
  for (Loop *loop : loops) {
    const std::optional<Instance> instance = instanceOf(*loop);
    if (instance && !loop->isInnermost())
      outer_.insert(instance->statement);
    if (!instance || !loop->isInnermost() || !loop->isLoopSimplifyForm() ||
        !verdicts.contains(loop->getHeader()))
      continue;
    VectorizerVerdict &verdict = verdicts[loop->getHeader()];
    verdict.disabled |= getOptionalIntLoopAttribute(loop, "llvm.loop.vectorize.width") == 1;
    // The order is then what holds the loop back, whether or not vectors were used for it.
    if (analyses.getResult<TargetIRAnalysis>(function).enableOrderedReductions() &&
        (verdict.width > 0 ? storesNothing(*loop) : verdict.unprofitable) && sumsInOrder(*loop))
      verdict = {.reason = "its sum is taken in order"};
    if (verdict.width == 0 && !verdict.reason.empty() &&
        range_size(loop->getHeader()->phis()) > 4 &&
        any_of(loop->getHeader()->phis(),
               [](const PHINode &phi) { return phi.getType()->isFPOrFPVectorTy(); }))
      verdict.width = Remarks::packAccumulators(copy.function(), copy.headerOf(*loop), analyses);
    const void *owner = source_.userFrame(lineOf(*loop))->getScope()->getSubprogram();
    instances_.try_emplace({instance->where, owner}, *instance)
        .first->second.copies.push_back({loop, verdict});
  }
}

void Verdicts::judge(Module &module, FunctionAnalysisManager &analyses, bool experiments,
                     const HeardVerdicts *heard) {
  for (Function *function : to_vector(make_pointer_range(module)))
    if (!function->isDeclaration() && !function->hasOptNone() && !isCancelled())
      collect(*function, analyses, heard);
  const LoopContext context{source_, settings_, analyses, gcc_ != nullptr, experiments};
  for (const Instance &instance : make_second_range(instances_))
    if (!isCancelled())
      publish(instance, decide(instance, context));
}

/// Of the several loops that a macro makes, the one with the simplest remedy speaks for all.
Verdicts::Outcome Verdicts::decide(const Instance &instance, const LoopContext &context) {
  // They have one place, but Clang numbers their blocks, and a copy only adds to the name.
  MapVector<StringRef, std::vector<const Copy *>> loops;
  for (const Copy &copy : instance.copies) {
    const StringRef block = copy.loop->getHeader()->getName().split('.').second.split('.').first;
    loops[instance.statement && instance.statement->isSeveralLoops ? block : ""].push_back(&copy);
  }
  const auto merit = [](const Outcome &each) {
    return std::tuple(each.obstacle && each.obstacle->hasRemedy,
                      each.obstacle && each.obstacle->rule != kSimdStridedAccess &&
                          each.obstacle->rule != kSimdAosLayout,
                      each.obstacle.has_value());
  };
  std::optional<Outcome> best;
  for (const std::vector<const Copy *> &copies : make_second_range(loops)) {
    // A loop counts as vectorized if any copy is: the others are mostly fallbacks and rare cases.
    const Copy *widest = *max_element(
        copies, [](const Copy *a, const Copy *b) { return a->verdict.width < b->verdict.width; });
    Outcome own;
    for (const Copy *copy : widest->verdict.width > 0 ? ArrayRef(widest) : ArrayRef(copies))
      if (!own.obstacle)
        own = decide(instance, *copy, context);
    if (!best || merit(own) > merit(*best))
      best = std::move(own);
  }
  return std::move(*best);
}

Verdicts::Outcome Verdicts::decide(const Instance &instance, const Copy &copy,
                                   const LoopContext &context) {
  Outcome outcome{
      {.where = instance.where,
       .function = instance.statement ? instance.statement->function : instance.function,
       .vectorized = copy.verdict.width > 0,
       .width = copy.verdict.width}};
  LoopRecord &record = outcome.record;
  const LoopView view(*copy.loop, context);
  if (record.vectorized)
    outcome.obstacle = notACandidate(view).empty() ? diagnoseWaste(view) : std::nullopt;
  else if (copy.verdict.disabled)
    record.reason = Reason::TurnedOff;
  else if (instance.statement && instance.statement->isRemainder)
    record.reason = "it handles the remainder of the loop before it";
  else
    record.reason = notACandidate(view);
  if (!record.vectorized && record.reason.empty()) {
    outcome.obstacle = diagnoseFailure(view, copy.verdict, remarks_);
    record.reason = outcome.obstacle->message;
  }
  applyGcc(instance, view, outcome);
  if (outcome.obstacle) {
    outcome.isBookkeeping = isBookkeepingLoop(view, instance.statement);
    outcome.cost = estimateCost(view, *outcome.obstacle, record.width);
  }
  return outcome;
}

void Verdicts::applyGcc(const Instance &instance, const LoopView &view, Outcome &outcome) const {
  // GCC can vectorize a nest from its outer loop, or an inner loop that Clang has unrolled.
  std::optional<GccVerdicts::Verdict> verdict;
  for (const auto &[loop, said] : gccByLoop_)
    if ((loop == instance.statement ||
         (said.vectorBytes > 0 &&
          (loop->whole.contains(instance.where) ||
           (instance.statement && instance.statement->whole.contains(loop->where))))) &&
        (!verdict || said.vectorBytes > verdict->vectorBytes))
      verdict = said;
  if (!verdict)
    return;
  LoopRecord &record = outcome.record;
  if (verdict->vectorBytes == 0 && record.vectorized) {
    // Clang has vectorized only the version in which the inner loop does not run.
    if (outer_.contains(instance.statement) && instance.statement &&
        !instance.statement->isSeveralLoops) {
      outcome = {{record.where, record.function, true, false, 0, "it contains another loop"}};
      return;
    }
    if (!outcome.obstacle)
      outcome.obstacle = explainGccFailure(view, *verdict, *gcc_);
    record = {record.where, record.function, true, false, 0, outcome.obstacle->message};
  } else if (verdict->vectorBytes > 0 &&
             (gcc_->mayReorder || !(outcome.obstacle && outcome.obstacle->keepsOrder))) {
    std::uint64_t narrowest = view.accesses.empty() ? 4 : verdict->vectorBytes;
    for (const LoopAccess &access : view.accesses)
      narrowest = std::min(narrowest, std::max<std::uint64_t>(access.bytes, 1));
    if (!record.vectorized)
      outcome.obstacle = diagnoseWaste(view);
    record = {record.where, record.function, true, true,
              static_cast<unsigned>(verdict->vectorBytes / narrowest)};
  }
}

void Verdicts::publish(const Instance &instance, Outcome outcome) {
  report_.loops.push_back(outcome.record);
  if (!outcome.obstacle)
    return;
  Obstacle &obstacle = *outcome.obstacle;
  Finding finding{.rule = obstacle.rule,
                  .level = obstacle.hasRemedy || obstacle.rule == kSimdNotVectorized
                               ? Level::Warning
                               : Level::Note,
                  .where = obstacle.where ? obstacle.where : instance.where,
                  .length = obstacle.length,
                  .function = outcome.record.function,
                  .message = std::move(obstacle.message),
                  .evidence = std::move(obstacle.evidence),
                  .advice = {std::move(obstacle.advice)},
                  .facts = std::move(obstacle.facts),
                  .waste = outcome.cost.savedMicroseconds()};
  // A sum that vectors would not help still gains from several accumulators.
  if (obstacle.hasRemedy || obstacle.keepsOrder) {
    finding.gain = std::round(outcome.cost.gain() * 10) / 10;
    finding.evidence.push_back(outcome.cost.describe());
    if (finding.gain < settings_.minGain)
      finding.level = Level::Note;
  }
  append_range(finding.advice, obstacle.caveats);
  if (outcome.isBookkeeping &&
      is_contained({kSimdControlFlow, kSimdAosLayout, kSimdAliasing}, finding.rule))
    finding.level = Level::Note;
  if (!obstacle.where && instance.statement)
    finding.length = instance.statement->length;
  if (const CallSite *call = instance.statement ? nullptr : source_.call(instance.where)) {
    finding.evidence.insert(finding.evidence.begin(),
                            text("the loop is inside '{0}'", call->callee));
    // A search or a sort is as the library wrote it.
    if (finding.rule == kSimdControlFlow || finding.rule == kSimdDependence)
      finding.level = Level::Note;
  }
  if (instance.function.find('<') != std::string::npos &&
      !instance.function.starts_with("operator"))
    finding.evidence.push_back(text("in '{0}'", instance.function));
  std::set<unsigned> lines{finding.where.line};
  for (const Location &place : obstacle.related)
    if (place && lines.insert(place.line).second)
      finding.related.push_back(place);
  report_.findings.push_back(std::move(finding));
}

LoopRecord Verdicts::describeAbsent(const Statement &loop, const std::set<Location> &judged) const {
  if (!emitted_.contains(&loop))
    return describeUncompiled(loop, source_.facts().hasUnusedFunctions);
  LoopRecord record{.where = loop.where, .function = loop.function};
  if (unoptimized_.contains(&loop)) {
    record.reason = "optimization is turned off for its function";
    return record;
  }
  // An outer loop may have lost its own place to the optimizer.
  const auto inner = judged.upper_bound(loop.where);
  const bool isOuter = outer_.contains(&loop) ||
                       (loop.containsLoop && inner != judged.end() && loop.whole.contains(*inner));
  record.reason = isOuter ? "it contains another loop" : "it was optimized away";
  for (auto removal = remarks_.removals().lower_bound(loop.whole.begin);
       !isOuter && removal != remarks_.removals().end() && loop.whole.contains(removal->first);
       ++removal)
    if (source_.loopAround(removal->first) == &loop || loop.containsLoop) {
      record.reason = removal->second;
      break;
    }
  return record;
}

Report Verdicts::report() const {
  Report report = report_;
  std::set<Location> judged;
  for (const LoopRecord &record : report.loops)
    judged.insert(record.where);
  for (const Statement &statement : make_second_range(source_.facts().statements))
    if (statement.kind == Statement::Kind::Loop && !statement.onDevice &&
        !judged.contains(statement.where))
      report.loops.push_back(describeAbsent(statement, judged));
  return report;
}

} // namespace lanelint
