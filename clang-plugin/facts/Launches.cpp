// Starts from the functions that nobody calls, so that values are followed all the way down. A
// launch that no such path reaches takes what its own function can tell.
#include "clang-plugin/facts/Launches.h"

#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/HostInterpreter.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"

namespace lanelint {

using namespace clang;

namespace {

/// Of one kernel, that differ in their shapes or arguments.
constexpr size_t kMostLaunches = 256;

using Functions = std::set<const FunctionDecl *>;
using Start = HostInterpreter::Start;

/// Whether two terms are the same formula, whatever their unknowns are called.
bool sameFormula(const TermRef &a, const TermRef &b) {
  return a->op == b->op && a->value == b->value &&
         (a->bytes && b->bytes ? sameFormula(a->bytes, b->bytes) : a->bytes == b->bytes) &&
         std::ranges::equal(a->operands, b->operands, sameFormula);
}

/// Of those that a place meets with, the last in this list counts.
enum class Outcome : std::uint8_t {
  Uninstantiated,
  Unreached,
  UnknownKernel,
  Dead,
  LibraryKernel,
  Judged,
  KernelBroken,
  KernelElsewhere,
  TooMany,
};

struct Site {
  std::string function;
  Outcome outcome = Outcome::Uninstantiated;
};

void addAccount(const Location &where, const Site &site, Report &report) {
  const auto verdict = [&](const Reason &reason) {
    report.launches.push_back(
        {where, site.function, site.outcome != Outcome::Uninstantiated, reason});
  };
  const auto gap = [&](const std::string &reason, std::string remedy) {
    report.launches.push_back({where, site.function, false, reason});
    report.findings.push_back(notAnalyzed(kSimtNotAnalyzed, where, site.function,
                                          "the launch was not analyzed, because " + reason,
                                          std::move(remedy)));
  };
  switch (site.outcome) {
  case Outcome::Uninstantiated:
    verdict(Reason::NeverInstantiated);
    break;
  case Outcome::Dead:
    verdict("the constants on the way rule it out");
    break;
  case Outcome::LibraryKernel:
    verdict("its kernel is a library's");
    break;
  case Outcome::Judged:
    verdict("");
    break;
  case Outcome::Unreached:
    gap("the host code before it is too long, or cannot be followed",
        "move the launch into a function of its own");
    break;
  case Outcome::UnknownKernel:
    gap("its kernel is chosen at run time",
        "name the kernel at the launch, or pass it as an argument from a caller in this file");
    break;
  case Outcome::KernelBroken:
    gap("its kernel does not compile", "mend the errors; if there are none, the kernel uses a part "
                                       "of the API that lanelint lacks");
    break;
  case Outcome::KernelElsewhere:
    gap("its kernel is defined in another file",
        "name both files, or their folder, in one run of lanelint");
    break;
  case Outcome::TooMany:
    gap(text("its kernel has more than {0} distinct launches", kMostLaunches),
        "spread the callers over several files");
    break;
  }
}

class Finder {
public:
  Finder(ASTContext &ast, const ast::CallGraph &calls, const Functions &kernels)
      : calls_(calls), kernels_(kernels),
        interpreter_(ast, launchers_, [this](const FunctionDecl *kernel, Launch launch) {
          take(kernel, std::move(launch));
        }) {
    const Locator locate(ast.getSourceManager());
    for (const FunctionDecl *function : calls.functions())
      ast::walk(function->getBody(), [&](const Stmt &node, ArrayRef<const Stmt *>) {
        if (const auto *call = dyn_cast<CallExpr>(&node); call && HostInterpreter::isLaunch(*call))
          addSite(locate(call->getBeginLoc()), *function);
        return !isa<LambdaExpr>(node);
      });
    ast::CallGraph::Functions holders(llvm::from_range, llvm::make_first_range(places_));
    for (const FunctionDecl *launcher : calls.withCallers(std::move(holders)))
      launchers_.insert(launcher->getCanonicalDecl());
    for (const FunctionDecl *function : calls.functions())
      if (isLauncher(*function) && isHandedOn(*function))
        interpreter_.runWhereMade(*function);
  }

  Launches find() {
    bool finished = true;
    for (const FunctionDecl *function : calls_.functions())
      if (isLauncher(*function) && !isHandedOn(*function) &&
          llvm::all_of(calls_.callsOf(*function),
                       [&](const ast::Reference &call) { return call.user == function; }))
        finished &= run(*function, Start::Root);
    for (const FunctionDecl *function : llvm::make_first_range(places_))
      if (hasUnreachedSite(*function) && (!finished || !interpreter_.hasEntered(*function)))
        run(*function, Start::Alone);
    for (const FunctionDecl *function : calls_.functions()) {
      for (const FunctionDecl *kernel : llvm::make_first_range(found_.ofKernel))
        settled_.insert(kernel);
      if (isLauncher(*function) &&
          (!std::ranges::includes(settled_, kernels_) || hasUnreachedSite(*function)))
        run(*function, Start::EveryBranch);
    }
    for (const auto &[where, site] : sites_)
      addAccount(where, site, found_.account);
    return std::move(found_);
  }

private:
  void addSite(const Location &where, const FunctionDecl &function) {
    Site &site = sites_.try_emplace(where, Site{displayName(*patternOf(function))}).first->second;
    if (function.isDependentContext())
      return;
    site.outcome = Outcome::Unreached;
    places_[&function].push_back(where);
  }

  [[nodiscard]] bool isLauncher(const FunctionDecl &function) const {
    return !function.isDependentContext() && launchers_.contains(function.getCanonicalDecl());
  }

  /// A lambda that only a library calls, and whose captures cannot change before then.
  [[nodiscard]] bool isHandedOn(const FunctionDecl &function) const {
    const auto *method = dyn_cast<CXXMethodDecl>(&function);
    return method && method->getParent()->isLambda() && method->param_empty() &&
           method->isConst() && calls_.callsOf(function).empty() &&
           llvm::all_of(method->getParent()->captures(), [](const LambdaCapture &capture) {
             return capture.getCaptureKind() == LCK_ByCopy;
           });
  }

  [[nodiscard]] bool hasUnreachedSite(const FunctionDecl &function) const {
    return llvm::any_of(places_.lookup(&function), [&](const Location &where) {
      return sites_.at(where).outcome == Outcome::Unreached;
    });
  }

  bool run(const FunctionDecl &function, Start start) {
    start_ = start;
    return interpreter_.run(function, start);
  }

  void take(const FunctionDecl *kernel, Launch launch) {
    const auto site = sites_.find(launch.where);
    const Outcome outcome = kernel ? keep(*kernel, std::move(launch)) : Outcome::UnknownKernel;
    if (site != sites_.end())
      site->second.outcome = std::max(site->second.outcome, outcome);
  }

  Outcome keep(const FunctionDecl &kernel, Launch launch) {
    if (isInLibrary(kernel))
      return Outcome::LibraryKernel;
    // A template is not instantiated for the branch that an `if constexpr` discards.
    if (const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
        pattern && pattern->isDefined() && !kernel.isDefined() &&
        kernel.getTemplateSpecializationKind() == TSK_ImplicitInstantiation)
      return kernel.isUsed() ? Outcome::KernelBroken : Outcome::Dead;
    launch.doubtful = start_ != Start::Root;
    if (!kernel.isDefined()) {
      if (found_.ofOtherFiles.size() < kMostLaunches &&
          llvm::none_of(found_.ofOtherFiles, [&](const auto &other) {
            return other.first == &kernel && other.second.where == launch.where &&
                   (launch.doubtful || areAlike(other.second, launch));
          }))
        found_.ofOtherFiles.emplace_back(&kernel, std::move(launch));
      return Outcome::KernelElsewhere;
    }
    if (isHybridEntry(kernel)) {
      std::vector<Launch> &known = found_.ofEntry[kernel.getCanonicalDecl()];
      if (known.empty() || (!launch.doubtful && known.size() < kMostLaunches &&
                            llvm::none_of(known, std::bind_front(areAlike, launch))))
        known.push_back(std::move(launch));
      return Outcome::Judged;
    }
    if (!kernels_.contains(&kernel))
      return Outcome::Judged;
    addOverlaps(launch, found_.overlaps[patternOf(kernel)]);
    std::vector<Launch> &known = found_.ofKernel[&kernel];
    if (settled_.contains(&kernel))
      return Outcome::Dead;
    if (llvm::any_of(known, [&](const Launch &other) { return areAlike(other, launch); }))
      return Outcome::Judged;
    if (known.size() == kMostLaunches)
      return Outcome::TooMany;
    known.push_back(std::move(launch));
    return Outcome::Judged;
  }

  const ast::CallGraph &calls_;
  const Functions &kernels_;
  /// The functions that launch a kernel, themselves or through others.
  Functions launchers_;
  HostInterpreter interpreter_;
  std::map<Location, Site> sites_;
  llvm::MapVector<const FunctionDecl *, std::vector<Location>> places_;
  /// The kernels that have their launches, and take none from branches that cannot run.
  Functions settled_;
  Start start_ = Start::Root;
  Launches found_;
};

} // namespace

bool areAlike(const Launch &a, const Launch &b) {
  return std::ranges::equal(a.block, b.block, sameFormula) &&
         std::ranges::equal(a.grid, b.grid, sameFormula) &&
         (!a.sharedBytes || !b.sharedBytes || sameFormula(a.sharedBytes, b.sharedBytes)) &&
         llvm::equal(llvm::make_second_range(a.arguments), llvm::make_second_range(b.arguments),
                     sameFormula);
}

void addOverlaps(const Launch &launch, Overlaps &overlaps) {
  std::multimap<const Term *, unsigned> pointers;
  for (const auto &[id, argument] : launch.arguments) {
    const Term *base = argument.get();
    while (base->op == Term::Op::Add || base->op == Term::Op::Subtract)
      base = base->operands.front().get();
    if (base->op != Term::Op::Allocation)
      continue;
    for (const unsigned other :
         llvm::make_second_range(llvm::make_range(pointers.equal_range(base))))
      if (other != id.index)
        overlaps.insert({{other, id.index}, {id.index, other}});
    pointers.emplace(base, id.index);
  }
}

ArrayRef<const Expr *> configurationOf(const CUDAKernelCallExpr &launch) {
  const CallExpr *call = launch.getConfig();
  if (!call)
    return {};
  // Where the GPU might run the launch, Clang puts the kernel and its arguments first.
  return ArrayRef<const Expr *>(call->getArgs(), call->getNumArgs())
      .drop_front(ast::isNamed(call->getDirectCallee(), {"cudaLaunchDevice"}) &&
                          call->getNumArgs() > 2
                      ? 2
                      : 0);
}

const FunctionDecl *patternOf(const FunctionDecl &kernel) {
  const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  return (pattern ? pattern : &kernel)->getCanonicalDecl();
}

Launches findLaunches(ASTContext &ast, const ast::CallGraph &calls, const Functions &kernels) {
  return Finder(ast, calls, kernels).find();
}

} // namespace lanelint
