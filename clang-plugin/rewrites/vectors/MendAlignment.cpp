// Aligns the allocation behind an aligned vector access, or makes the access an unaligned one.
#include "clang-plugin/ast/Arithmetic.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/Spelling.h"
#include "core/Text.h"
#include "passes/cpu/hazards/Faults.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using namespace clang;
using namespace ast;
using intrinsics::AlignmentFault;

namespace {

/// The size for `aligned_alloc`, which must be a multiple of the alignment; empty if rounding it up
/// might wrap.
std::string wholeSize(const Expr &size, std::int64_t alignment, const Variables &scope) {
  Symbols symbols;
  const auto residue = polynomialOf(&size, scope, [&](const Expr &atom) {
    return std::optional(Polynomial::of(symbols.find(atom, scope).first));
  });
  if (residue && llvm::all_of(llvm::make_second_range(residue->terms),
                              [&](std::int64_t factor) { return factor % alignment == 0; }))
    return scope.program.source.text(size.getSourceRange());
  Arithmetic math(scope);
  const Polynomial rounded =
      math.quotient(math.valueOf(&size) + (alignment - 1), alignment) * alignment;
  const auto spelled = math.fits(rounded, size.getType()) ? math.spell(rounded) : std::nullopt;
  return spelled ? spelled->text : "";
}

std::optional<Fix> alignAllocation(const AlignmentFault &fault, const RewriteContext &context) {
  using namespace shapes;
  static const StatementMatcher kMalloc =
      callExpr(callee(functionDecl(hasAnyName("::malloc", "::std::malloc"),
                                   unless(hasBody(anything())))),
               callee(expr(bared(declRefExpr().bind("name")))), argumentCountIs(1))
          .bind("call");
  const SourceEditor &source = context.source;
  const LangOptions &language = context.ast.getLangOpts();
  return agreed(
      context.expressionsAt(fault.array.where), [&](const Placed &placed) -> std::optional<Fix> {
        const std::vector<Match> calls = Match::all(kMalloc, placed.statement, context.ast);
        if (calls.size() != 1)
          return std::nullopt;
        const Variables &scope = context.variablesOf(*placed.function);
        const Expr &given = *calls.front().get<CallExpr>("call")->getArg(0);
        const auto word = source.rangeOf(calls.front().get<DeclRefExpr>("name")->getLocation());
        const auto size = source.rangeOf(given.getSourceRange());
        const std::string whole =
            isRepeatable(&given, scope) ? wholeSize(given, fault.required, scope) : "";
        if (!word || !size || source.text(*word) != "malloc" || whole.empty() ||
            (!language.C11 && !language.CPlusPlus17) ||
            !context.preprocessing.isSameInEveryBuild(placed.statement->getSourceRange(),
                                                      scope.start))
          return std::nullopt;
        return Fix{
            text("allocate '{0}' at a multiple of {1} bytes", fault.array.name, fault.required),
            Safety::Safe,
            {word->replacedBy("aligned_alloc"),
             size->replacedBy(text("{0}, {1}", fault.required, whole))}};
      });
}

std::optional<Fix> alignVariable(const AlignmentFault &fault, const Placed &access,
                                 const RewriteContext &context) {
  for (const DeclRefExpr *use : allOf<DeclRefExpr>(access.statement)) {
    const VarDecl *array = variableOf(use);
    const auto start = array ? context.source.rangeOf(array->getBeginLoc()) : std::nullopt;
    if (!start || !array->getType()->isArrayType() || array->getName() != fault.array.name ||
        array->getPreviousDecl() ||
        array->isThisDeclarationADefinition() == VarDecl::DeclarationOnly)
      continue;
    Edit edit = start->before(text(
        "{0}({1}) ", context.ast.getLangOpts().CPlusPlus ? "alignas" : "_Alignas", fault.required));
    if (const auto *old = array->getAttr<AlignedAttr>();
        old && old->isAlignmentExpr() &&
        isa_and_nonnull<IntegerLiteral>(bare(old->getAlignmentExpr())) &&
        !old->getAlignmentExpr()->getBeginLoc().isMacroID())
      if (const auto number = context.source.rangeOf(old->getAlignmentExpr()->getSourceRange()))
        edit = number->replacedBy(std::to_string(fault.required));
    return Fix{
        text("align '{0}' to {1} bytes", array->getName(), fault.required), Safety::Safe, {edit}};
  }
  return std::nullopt;
}

/// x86 names the unaligned form of a load or store with a `u`.
std::optional<Fix> unalign(const AlignmentFault &fault, const Placed &access,
                           const RewriteContext &context) {
  const llvm::Regex aligned(
      text("^(_mm(256|512)?_(mask_|maskz_)?)({0})(_(p[sdh]|si(128|256|512)|epi(32|64)))$",
           fault.access.writes ? "store|stream" : "load"));
  for (const DeclRefExpr *name : allOf<DeclRefExpr>(access.statement)) {
    const std::string old = name->getDecl()->getNameAsString();
    const auto word = context.source.rangeOf(name->getLocation());
    SmallVector<StringRef> parts;
    if (!word || !aligned.match(old, &parts) || context.source.text(*word) != old)
      continue;
    const std::string unaligned =
        text("{0}{1}{2}", parts[1], fault.access.writes ? "storeu" : "loadu", parts[5]);
    return Fix{text("use '{0}'", unaligned),
               fault.kind == AlignmentFault::Kind::Unpromised ? Safety::Safe : Safety::Unsafe,
               {word->replacedBy(unaligned)}};
  }
  return std::nullopt;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *fault = std::any_cast<AlignmentFault>(&finding.facts);
  const std::vector<Placed> accesses =
      fault ? context.expressionsAt(finding.where) : std::vector<Placed>();
  if (accesses.empty())
    return;
  const Placed &access = accesses.front();
  std::vector<std::optional<Fix>> fixes;
  if (fault->kind == AlignmentFault::Kind::Unpromised ||
      fault->kind == AlignmentFault::Kind::Straddles)
    fixes = {alignAllocation(*fault, context), alignVariable(*fault, access, context)};
  if (fault->kind != AlignmentFault::Kind::Straddles) {
    // One finding stands for all the accesses with its cause.
    std::optional<Fix> all = unalign(*fault, access, context);
    AlignmentFault other = *fault;
    for (const Location &where : finding.related)
      for (const Placed &related : context.expressionsAt(where))
        for (const bool writes : {false, true}) {
          other.access.writes = writes;
          if (const auto more = unalign(other, related, context); all && more)
            mergeEdits(all->edits, more->edits);
        }
    fixes.push_back(all);
  }
  for (const std::optional<Fix> &fix : fixes) {
    if (!fix)
      continue;
    Candidate &added =
        candidates.emplace_back(context.candidate(*access.statement, *access.function, *fix));
    added.scope.clear();
    added.confirm = [where = finding.where, rule = finding.rule](const FixTrial &trial) {
      // The verifier lets a note pass.
      const bool stays = llvm::any_of(trial.after.findings, [&](const Finding &f) {
        return f.rule == rule && trial.origin(f.where).line == where.line && f.level == Level::Note;
      });
      return std::optional<std::string>(
          stays ? "the address suits the access, which spans cache lines"
                : "the address suits the access");
    };
  }
}

const Registered<Rewrite> kRewrite({"mend-alignment", propose});

} // namespace
} // namespace lanelint
