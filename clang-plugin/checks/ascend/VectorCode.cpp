#include "clang-plugin/checks/ascend/VectorCode.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/checks/ascend/Advice.h"
#include "clang-plugin/checks/ascend/ArrayTails.h"
#include "clang-plugin/checks/ascend/BufferFaults.h"
#include "clang-plugin/checks/ascend/Wording.h"
#include "core/NotAnalyzed.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint::ascend {

using namespace clang;

namespace {

constexpr size_t kMostLaunches = 4;
constexpr unsigned kGuessedBlocks = 8;
/// A buffer holds far less than an array.
constexpr long double kLargestAlone = 1 << 12;

/// Stands for the launches that are not in sight. Only a lone integer is taken to be a free size,
/// since several have to agree with each other.
Launch guessLaunch(const FunctionDecl &function) {
  Launch launch{.grid = {Term::constant(isHybridEntry(function) ? kGuessedBlocks : 1)}};
  const auto counts = llvm::to_vector(
      llvm::make_filter_range(function.parameters(), [](const ParmVarDecl *parameter) {
        return parameter->getType()->isIntegerType() && !parameter->getType()->isBooleanType();
      }));
  if (counts.size() != 1)
    return launch;
  const TermRef size = launch.arguments[{counts.front()->getFunctionScopeIndex()}] =
      Term::input(counts.front()->getNameAsString());
  if (!isHybridEntry(function))
    launch.conditions = {Term::make(Term::Op::Less, {size, Term::constant(kLargestAlone)})};
  return launch;
}

std::string describe(const Sizes &sizes) {
  std::vector<std::string> parts;
  parts.reserve(sizes.size());
  for (const auto &[input, size] : sizes)
    parts.push_back(text("{0} is {1}", quote(input->name), static_cast<std::uint64_t>(size)));
  return text("it is so if {0}, which no check in sight rules out", listed(parts));
}

class Check {
public:
  Check(const CompiledUnit &unit, const Target &target) : unit_(unit), target_(target) {}

  void judge(const FunctionDecl &function, const Launch &launch) {
    VectorInterpreter interpreter(unit_.ast);
    std::optional<Trial> round;
    // A fault at a round size that was guessed may only show that the size is too large.
    std::set<FindingKey> unfit;
    const std::vector<Sizes> choices = chooseSizes(launch);
    for (const auto [index, sizes] : llvm::enumerate(choices)) {
      Trial trial(interpreter, function, launch, sizes);
      std::vector<Finding> found;
      for (const VectorTrace &trace : llvm::make_second_range(trial.traces()))
        llvm::append_range(found, findBufferFaults(trace, interpreter));
      if (index != 1 && llvm::none_of(found, [&](const Finding &each) {
            return each.level != Level::Note && !unfit.contains(each.key());
          }))
        if (auto tail = findArrayTail(interpreter, function, launch, sizes, trial,
                                      round ? &*round : nullptr))
          found.push_back(std::move(*tail));
      const bool isWhole = isUnderstood(interpreter);
      for (Finding &finding : found) {
        if (index == 1 && finding.rule != kSimdMisalignedAccess)
          unfit.insert(finding.key());
        if (!unfit.contains(finding.key()) && (isWhole || finding.rule == kSimdMisalignedAccess))
          addFault(std::move(finding), function, launch, sizes);
      }
      if (index == std::min<size_t>(1, choices.size() - 1)) {
        for (Finding &finding : adviseOnEntry(function, launch, sizes, trial, target_))
          add(std::move(finding));
        noteLimit(function, trial);
      }
      if (index == 1)
        round.emplace(std::move(trial));
    }
    entered_.insert(interpreter.entered().begin(), interpreter.entered().end());
  }

  [[nodiscard]] bool hasEntered(const FunctionDecl &function) const {
    return entered_.contains(&function);
  }

  std::vector<Finding> take() { return std::move(findings_); }

private:
  void add(Finding finding) {
    finding.gpus = {target_.name};
    if (keys_.insert(finding.key()).second)
      findings_.push_back(std::move(finding));
  }

  void addFault(Finding finding, const FunctionDecl &function, const Launch &launch,
                const Sizes &sizes) {
    if (launch.where)
      finding.evidence.push_back(
          text("in {0}, launched at {1}", quote(displayName(function)), launch.where.brief()));
    else if (isHybridEntry(function))
      finding.assumptions.push_back(
          text("no launch is in sight, so the grid is taken to have {0} blocks", kGuessedBlocks));
    else
      finding.assumptions.emplace_back(
          "no call is in sight, so each array is taken to be aligned, and to end with its data");
    if (!sizes.empty())
      finding.assumptions.push_back(describe(sizes));
    if (!finding.assumptions.empty())
      finding.level = std::min(finding.level, Level::Warning);
    finding.assumptions.push_back(caveatOf(target_));
    add(std::move(finding));
  }

  /// Reports the first error in the code that was run, which may hide any access.
  bool isUnderstood(const VectorInterpreter &interpreter) {
    const Locator locate(unit_.ast.getSourceManager());
    for (const Location &error : unit_.vectorErrors)
      for (const FunctionDecl *function : interpreter.entered()) {
        if (!locate.span(function->getSourceRange()).contains(error))
          continue;
        if (!std::exchange(hasReportedError_, true))
          add(notAnalyzed(kSimdNotAnalyzed, error, displayName(*function),
                          "the vector code was not searched for missing tails, because this is "
                          "not understood",
                          "if it compiles, it uses a part of Ascend's API that lanelint lacks; "
                          "NOLINT(lanelint-simd-not-analyzed) accepts that"));
        return false;
      }
    return true;
  }

  void noteLimit(const FunctionDecl &function, const Trial &trial) {
    if (!trial.traces().begin()->second.ranOutOfSteps)
      return;
    Finding finding =
        notAnalyzed(kSimdNotAnalyzed, Locator(unit_.ast.getSourceManager())(function.getLocation()),
                    displayName(function),
                    text("only the start of a block of {0} was run, because it is too long",
                         quote(displayName(function))),
                    "smaller sizes, as from a -D for the lint, will fit");
    finding.level = Level::Note;
    add(std::move(finding));
  }

  const CompiledUnit &unit_;
  const Target &target_;
  std::set<const FunctionDecl *> entered_;
  std::set<FindingKey> keys_;
  std::vector<Finding> findings_;
  bool hasReportedError_ = false;
};

} // namespace

std::vector<Finding> checkVectorCode(const CompiledUnit &unit, const KernelIndex &kernels,
                                     const Target &target, const Settings &settings) {
  Check check(unit, target);
  std::vector<const FunctionDecl *> functions = unit.calls.functions();
  std::erase_if(functions, std::mem_fn(&FunctionDecl::isDependentContext));
  for (const FunctionDecl *entry : functions) {
    const auto launches = kernels.entryLaunches.find(entry->getCanonicalDecl());
    if (launches != kernels.entryLaunches.end())
      for (const Launch &launch : ArrayRef(launches->second).take_front(kMostLaunches))
        check.judge(*entry, launch);
    else if (isHybridEntry(*entry))
      check.judge(*entry, guessLaunch(*entry));
  }
  for (const FunctionDecl *function : functions)
    if (isVectorFunction(*function) && !function->isReferenced() && !check.hasEntered(*function))
      check.judge(*function, guessLaunch(*function));
  std::vector<Finding> findings = check.take();
  std::erase_if(findings, [&](const Finding &each) { return !settings.enabled(each.rule); });
  return findings;
}

} // namespace lanelint::ascend
