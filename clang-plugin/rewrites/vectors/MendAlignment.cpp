// Aligns the allocation behind an aligned vector access, or makes the access an unaligned one.
#include "clang-plugin/rewrites/Syntax.h"
#include "core/Text.h"
#include "passes/intrinsics/Faults.h"

#include <clang/AST/Attr.h>

namespace lanelint {

using namespace clang;
using namespace syntax;
using intrinsics::AlignmentFault;

namespace {

std::optional<Fix> alignAllocation(const AlignmentFault &fault, const RewriteContext &context) {
  const SourceEditor &source = context.source;
  for (const Placed &placed : fault.array.allocator == "malloc"
                                  ? context.expressionsAt(fault.array.where)
                                  : std::vector<Placed>())
    for (const CallExpr *call : allOf<CallExpr>(placed.statement)) {
      const auto *name = dyn_cast<DeclRefExpr>(bare(call->getCallee()));
      const auto word = name && name->getDecl()->getNameAsString() == "malloc"
                            ? source.rangeOf(name->getLocation())
                            : std::nullopt;
      const auto size = word ? source.rangeOf(call->getArg(0)->getSourceRange()) : std::nullopt;
      if (word && size)
        return Fix{
            text("allocate '{0}' at a multiple of {1} bytes", fault.array.name, fault.required),
            Safety::Safe,
            {word->replacedBy("aligned_alloc"), size->before(text("{0}, (", fault.required)),
             size->after(text(" + {0}) / {1} * {1}", fault.required - 1, fault.required))}};
    }
  return std::nullopt;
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
        old && old->isAlignmentExpr() && old->getAlignmentExpr())
      if (const auto number = context.source.rangeOf(old->getAlignmentExpr()->getSourceRange()))
        edit = number->replacedBy(std::to_string(fault.required));
    return Fix{
        text("align '{0}' to {1} bytes", array->getName(), fault.required), Safety::Safe, {edit}};
  }
  return std::nullopt;
}

/// x86 names the unaligned twin of a load or store with a `u`.
std::optional<Fix> unalign(const AlignmentFault &fault, const Placed &access,
                           const RewriteContext &context) {
  for (const DeclRefExpr *name : allOf<DeclRefExpr>(access.statement)) {
    const std::string old = name->getDecl()->getNameAsString();
    const auto word = context.source.rangeOf(name->getLocation());
    const StringRef verb = fault.access.writes ? "_store" : "_load";
    const size_t at = std::min(old.find(verb.str() + "_"),
                               fault.access.writes ? old.find("_stream_") : std::string::npos);
    if (!word || !old.starts_with("_mm") || at == std::string::npos ||
        context.source.text(*word) != old)
      continue;
    const std::string twin =
        text("{0}{1}u{2}", old.substr(0, at), verb, old.substr(old.find('_', at + 1)));
    return Fix{text("use '{0}'", twin),
               fault.kind == AlignmentFault::Kind::Unpromised ? Safety::Safe : Safety::Unsafe,
               {word->replacedBy(twin)}};
  }
  return std::nullopt;
}

class MendAlignment : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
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
          return f.rule == rule && trial.origin(f.where).line == where.line &&
                 f.level == Level::Note;
        });
        return std::optional<std::string>(
            stays ? "the address suits the access, which spans cache lines"
                  : "the address suits the access");
      };
    }
  }
};

const Rewrites::Add<MendAlignment> kRegistration("mend-alignment", "");

} // namespace
} // namespace lanelint
