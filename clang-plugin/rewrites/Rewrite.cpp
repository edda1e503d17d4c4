#include "clang-plugin/rewrites/Rewrite.h"

#include "core/Catalogue.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint {

using namespace clang;

RewriteContext::RewriteContext(CompiledUnit &compiled, const Buffers &buffers, const Report &found,
                               const Build &command, Dialect written)
    : Program(compiled, buffers, command), unit(compiled), report(found),
      isGcc(command.compiler == Compiler::Gcc), dialect(written), words(vocabularyOf(written)) {
  for (const FunctionDecl *function : calls.functions())
    if (!function->isDependentContext()) {
      functions.push_back(function);
      spans_.push_back(source.spanOf(function->getBody()->getSourceRange()));
    }
}

std::vector<const FunctionDecl *> RewriteContext::functionsAt(const Location &where) const {
  std::vector<const FunctionDecl *> found;
  for (const auto [function, span] : llvm::zip(functions, spans_))
    if (span.contains(where))
      found.push_back(function);
  return found;
}

std::optional<ast::CountedLoop> RewriteContext::asRising(const Stmt *statement,
                                                         const FunctionDecl &function) const {
  const auto loop = ast::asCounted(statement, variablesOf(function));
  return loop && !loop->falls ? loop : std::nullopt;
}

std::vector<Placed> RewriteContext::find(const Location &where, bool innermost,
                                         llvm::function_ref<bool(const Stmt &)> wanted) const {
  std::vector<Placed> found;
  for (const FunctionDecl *function : functionsAt(where)) {
    Placed best{.function = function};
    std::vector<const Stmt *> parents;
    const auto holds = [&](const Stmt *node) {
      return node && node->getSourceRange().isValid() &&
             source.spanOf(fullRangeOf(*node)).contains(where);
    };
    for (const Stmt *node = function->getBody(); holds(node);) {
      // A lambda's body is a function of its own.
      if (isa<LambdaExpr>(node)) {
        best.statement = nullptr;
        break;
      }
      if (wanted(*node) && (innermost || !best.statement))
        best = {node, function, {parents.rbegin(), parents.rend()}};
      parents.push_back(node);
      const auto *ranged = dyn_cast<CXXForRangeStmt>(node);
      const auto parts = partsOf(*node);
      const auto *const child = llvm::find_if(parts, holds);
      if (ranged)
        node = ranged->getBody();
      else
        node = child != parts.end() ? *child : nullptr;
    }
    if (best.statement)
      found.push_back(std::move(best));
  }
  return found;
}

std::vector<Placed> RewriteContext::loopsAt(const Location &where) const {
  return find(where, /*innermost=*/true, isLoop);
}

std::vector<Placed> RewriteContext::expressionsAt(const Location &where) const {
  return find(where, /*innermost=*/false, [&](const Stmt &node) {
    return isa<Expr>(node) && source.placeOf(node.getBeginLoc()) == where;
  });
}

Candidate RewriteContext::candidate(const Stmt &statement, const FunctionDecl &function,
                                    Fix fix) const {
  return {.fix = std::move(fix),
          .region = source.spanOf(statement.getSourceRange()),
          .scope = {source.spanOf(function.getBody()->getSourceRange())},
          .hostOnly = !function.hasAttr<CUDAGlobalAttr>() && !function.hasAttr<CUDADeviceAttr>() &&
                      !isDeviceOnly(function)};
}

namespace {

bool mayPromote(const Finding &finding, const Settings &settings) {
  return !finding.isCold && finding.gain.value_or(settings.minGain) >= settings.minGain;
}

} // namespace

bool needsCandidates(const Finding &finding, const Settings &settings) {
  constexpr double kLeastGain = 1.02;
  if (!settings.fixes)
    return finding.rule.processor() == Processor::Cpu && mayPromote(finding, settings) &&
           std::min(finding.level, infoOf(finding.rule).level) == Level::Note;
  return !finding.gain || *finding.gain >= std::min(kLeastGain, settings.minGain);
}

std::vector<Candidate> proposeFixes(ArrayRef<const Finding *> findings,
                                    const RewriteContext &context, const Settings &settings) {
  std::vector<Rewrite> rewrites = Registered<Rewrite>::all();
  llvm::sort(rewrites, [](const Rewrite &a, const Rewrite &b) {
    return std::tie(a.rank, a.name) < std::tie(b.rank, b.name);
  });
  std::vector<Candidate> all;
  for (const Finding &finding : llvm::make_pointee_range(findings)) {
    std::vector<Candidate> own;
    for (const Rewrite &rewrite : rewrites)
      rewrite.propose(finding, context, own);
    llvm::stable_sort(own,
                      [](const Candidate &a, const Candidate &b) { return a.order() < b.order(); });
    for (Candidate &candidate : own) {
      candidate.finding = finding.key();
      candidate.promotes &= mayPromote(finding, settings);
      if (settings.fixes || candidate.promotes)
        all.push_back(std::move(candidate));
    }
  }
  return all;
}

void addPromise(Fix &fix, StringRef promise) {
  fix.title += text(", {0} {1}", StringRef(fix.title).contains(", if ") ? "and if" : "if", promise);
  fix.safety = std::max(fix.safety, Safety::Unsafe);
}

std::function<std::optional<std::string>(const FixTrial &)> vectorizesMore(SourceSpan region) {
  return [region = std::move(region)](const FixTrial &trial) -> std::optional<std::string> {
    int gained = 0;
    unsigned width = 0;
    for (const LoopRecord &loop : trial.before.loops)
      gained -= loop.vectorized && region.contains(loop.where) ? 1 : 0;
    for (const LoopRecord &loop : trial.after.loops)
      if (loop.vectorized && trial.region.contains(loop.where)) {
        ++gained;
        width = std::max(width, loop.width);
      }
    if (gained > 0)
      return text("vectorizes {0} wide", width);
    const auto calls = [](const Report &report, const SourceSpan &span) {
      return llvm::count_if(report.loops, [&](const LoopRecord &loop) {
        return loop.reason.is(Reason::BecameLibraryCall) && span.contains(loop.where);
      });
    };
    if (gained == 0 && calls(trial.after, trial.region) > calls(trial.before, region))
      return "becomes a memset or memcpy";
    return std::nullopt;
  };
}

} // namespace lanelint
