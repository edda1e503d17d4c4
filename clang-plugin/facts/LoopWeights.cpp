#include "clang-plugin/facts/LoopWeights.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Matchers.h"
#include "core/RuleIds.h"
#include "passes/Thresholds.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Basic/TargetInfo.h>

namespace lanelint {

using namespace clang;
using ast::Match;

namespace {

/// The guesses for a loop over data, and for one over steps, layers or the parts of something.
constexpr double kManyTrips = 100;
constexpr double kFewTrips = 10;

/// Whether a bound is a quotient, such as the size of a part, or a variable that starts as one.
bool isQuotient(const Expr *bound) {
  const VarDecl *variable = ast::variableOf(bound);
  const auto *value = dyn_cast_or_null<BinaryOperator>(
      ast::bare(variable && variable->isLocalVarDecl() ? variable->getInit() : bound));
  return value && value->getOpcode() == BO_Div && !isa<IntegerLiteral>(ast::bare(value->getRHS()));
}

class Frequencies {
public:
  Frequencies(ASTContext &ast, const ast::CallGraph &calls)
      : ast_(ast), locate_(ast.getSourceManager()), calls_(calls) {
    for (const FunctionDecl *function : calls_.functions())
      if (!function->isDependentContext())
        count(function->getBody(), 1, *function);
    ast::CallGraph::Functions entries;
    for (const FunctionDecl *function : calls_.functions())
      if (function->isMain())
        entries.insert(function);
    program_ = calls_.withCallees(std::move(entries));
    for (const auto &[loop, function] : loops_) {
      Weight &weight = weights[locate_(loop->getBeginLoc())];
      weight.runs += perCall_[loop] * callsOf(*function);
      weight.isInProgram = program_.contains(function);
    }
  }

  struct Weight {
    double runs = 0;
    /// `main` is in the file and leads to it, so its callers are likely all there are.
    bool isInProgram = false;
  };
  /// By the place of a loop, or of a call into the library, which may hold one.
  std::map<Location, Weight> weights;

private:
  [[nodiscard]] double tripsOf(const Stmt &loop) const {
    using namespace ast::shapes;
    static const StatementMatcher kCounted =
        forStmt(hasCondition(binaryOperator(isComparisonOperator(), hasRHS(expr().bind("end")))),
                optionally(hasLoopInit(
                    anyOf(declStmt(hasSingleDecl(varDecl(hasInitializer(expr().bind("start"))))),
                          operation("=", expr(), someExpr("start"))))),
                optionally(hasIncrement(
                    binaryOperator(hasAnyOperatorName("+=", "-="), hasRHS(expr().bind("step"))))));
    const Match header(kCounted, &loop, ast_);
    const auto start = ast::constantOf(header.get("start"), ast_);
    const auto end = ast::constantOf(header.get("end"), ast_);
    const auto step = header.get("step") ? ast::constantOf(header.get("step"), ast_) : 1;
    if (start && end && step && step != 0)
      return std::max(1.0, std::abs((static_cast<double>(*end) - static_cast<double>(*start)) /
                                    static_cast<double>(*step)));
    // A loop that drives several others has long iterations, and so few.
    unsigned driven = 0;
    ast::walk(&loop, [&](const Stmt &node, ArrayRef<const Stmt *>) {
      const FunctionDecl *callee = ast::calleeOf(&node);
      const bool isInner = &node != &loop && isLoop(node);
      if (isInner || (callee && !isInLibrary(*callee) && anyWithin(callee->getBody(), isLoop)))
        ++driven;
      return !isInner;
    });
    return driven > 2 || (header && isQuotient(header.get("end"))) ? kFewTrips : kManyTrips;
  }

  void count(const Stmt *node, double runs, const FunctionDecl &function) {
    if (!node)
      return;
    const FunctionDecl *callee = ast::calleeOf(node);
    if (isLoop(*node) ||
        (callee && callee->isInStdNamespace() && cast<CallExpr>(node)->getNumArgs() > 2)) {
      loops_.emplace_back(node, &function);
      runs *= callee ? kManyTrips : tripsOf(*node);
    }
    if (isLoop(*node) || isa<CallExpr, CXXConstructExpr, LambdaExpr>(node))
      perCall_[node] = runs;
    if (!isa<LambdaExpr>(node))
      for (const Stmt *child : partsOf(*node))
        count(child, runs, function);
  }

  double callsOf(const FunctionDecl &function) {
    if (const auto [known, isNew] = invocations_.try_emplace(&function, 0); !isNew)
      return known->second;
    double sum = 0;
    for (const ast::Reference &call : calls_.referencesTo(function))
      if (const auto runs = perCall_.find(call.site); runs != perCall_.end())
        sum += runs->second * callsOf(*call.user);
    return invocations_[&function] = std::max(sum, 1.0);
  }

  const ASTContext &ast_;
  Locator locate_;
  const ast::CallGraph &calls_;
  ast::CallGraph::Functions program_;
  std::vector<std::pair<const Stmt *, const FunctionDecl *>> loops_;
  /// How often a loop's body or a call runs, each time that its function does.
  std::map<const Stmt *, double> perCall_;
  std::map<const FunctionDecl *, double> invocations_;
};

bool lacksMarch(const ASTContext &ast) {
  const TargetInfo &target = ast.getTargetInfo();
  return target.getTriple().isX86() && target.getTargetOpts().CPU == "x86-64" &&
         !target.hasFeature("avx");
}

} // namespace

void weighLoops(Report &report, ASTContext &ast, const ast::CallGraph &calls,
                const SourceMap &source) {
  const auto isOfLoop = [](const Finding &finding) {
    return finding.rule.processor() == Processor::Cpu &&
           !llvm::is_contained(
               {kSimdMissingTail, kSimdMisalignedAccess, kSimdIsaDispatch, kSimdNotAnalyzed},
               finding.rule);
  };
  const bool isNarrow =
      lacksMarch(ast) && llvm::any_of(report.loops, std::mem_fn(&LoopRecord::vectorized));
  if (!isNarrow && llvm::none_of(report.findings, isOfLoop))
    return;
  const Frequencies frequencies(ast, calls);
  const auto weightAt = [&](const Location &where) {
    auto found = frequencies.weights.find(where);
    if (const Statement *loop = source.loopAround(where);
        loop && found == frequencies.weights.end())
      found = frequencies.weights.find(loop->where);
    return found != frequencies.weights.end() ? found->second : Frequencies::Weight{kManyTrips};
  };
  double hottest = 0;
  for (const Frequencies::Weight &weight : llvm::make_second_range(frequencies.weights))
    hottest = std::max(hottest, weight.isInProgram ? weight.runs : 0);
  for (Finding &finding : llvm::make_filter_range(report.findings, isOfLoop)) {
    const Frequencies::Weight weight = weightAt(finding.where);
    finding.waste *= weight.runs;
    finding.isCold = weight.isInProgram && weight.runs * kColdLoop <= hottest;
    if (finding.isCold) {
      finding.level = Level::Note;
      finding.evidence.emplace_back("by the loops and calls that lead to it, it runs far less than "
                                    "the program's other loops");
    }
  }
  if (isNarrow && llvm::any_of(report.loops, [&](const LoopRecord &loop) {
        return loop.vectorized && weightAt(loop.where).runs >= kHotLoopRuns;
      }))
    report.notices.emplace_back(
        "hot loops use 16-byte vectors only because the build names no processor; "
        "-march=x86-64-v3 doubles their width, where the program need not run on older ones");
}

} // namespace lanelint
