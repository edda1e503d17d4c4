// Skips one element after every 32 of a shared array that has one dimension, static or dynamic.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/facts/Launches.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "clang-plugin/rewrites/gpu/SharedTile.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

constexpr std::int64_t kBanks = 32;

/// Makes a count of elements or of bytes a 32nd larger.
bool enlarge(const Expr *size, const SourceEditor &source, std::set<Edit> &edits) {
  const auto range = size ? source.rangeOf(size->getSourceRange()) : std::nullopt;
  if (range)
    edits.insert(range->replacedBy(text("{0} * 33 / 32", size->getBeginLoc().isMacroID()
                                                             ? "(" + source.text(*range).str() + ")"
                                                             : operandText(*size, source))));
  return range.has_value();
}

/// The array must have all of the dynamic memory to itself, in a kernel whose launches are in
/// sight.
bool enlargeLaunches(const SharedTile &tile, const RewriteContext &context, Fix &fix,
                     std::set<Edit> &edits) {
  if (!isKernel(*tile.function))
    return false;
  const Kernel kernel = Kernel::of(*tile.function, context);
  CallGraph::Functions own;
  own.insert(tile.function);
  for (const FunctionDecl *function : context.calls.withCallees(std::move(own)))
    for (const DeclRefExpr *use : allOf<DeclRefExpr>(function->getBody()))
      if (const VarDecl *other = variableOf(use); other && other != tile.variable &&
                                                  other->hasAttr<CUDASharedAttr>() &&
                                                  other->hasExternalStorage())
        return false;
  kernel.promiseNoOtherLaunch(fix);
  const std::vector<Placed> launches = kernel.launches();
  return !launches.empty() && !kernel.hasHiddenLaunches() &&
         llvm::all_of(launches, [&](const Placed &launch) {
           return enlarge(
               configurationOf(*cast<CUDAKernelCallExpr>(launch.statement))[2]->IgnoreImplicit(),
               context.source, edits);
         });
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<BankConflictFacts>(&finding.facts);
  const auto tile = facts && facts->array.rowElements == 0 && context.dialect != Dialect::OpenCl
                        ? findTile(*facts, context)
                        : std::nullopt;
  const ArrayTypeLoc brackets = tile ? lastDimension(*tile->variable) : ArrayTypeLoc();
  const auto declaration =
      tile ? context.source.rangeOfStatement(*tile->declaration) : std::nullopt;
  if (!brackets || !declaration || tile->hasHiddenUses ||
      tile->widestUse > facts->array.elementBytes ||
      tile->variable->getType()->getAsArrayTypeUnsafe()->getElementType()->isArrayType() ||
      !allOf<LambdaExpr>(tile->function->getBody()).empty())
    return;
  const Variables &scope = context.variablesOf(*tile->function);
  const std::string name = freshName("padded", scope);
  Fix fix{"skip one element after every 32"};
  std::set<Edit> edits{
      endOfLine(*declaration, context.source)
          .after(onNewLines(text("const auto {0} = [](unsigned i) {{ return i + i / 32; };", name),
                            *declaration, context.source))};
  const bool isDynamic = tile->variable->hasExternalStorage();
  if (scope.jumps || !(isDynamic ? enlargeLaunches(*tile, context, fix, edits)
                                 : enlarge(brackets.getSizeExpr(), context.source, edits)))
    return;
  for (const ArraySubscriptExpr *element : tile->elements) {
    const auto index = context.source.rangeOf(element->getIdx()->getSourceRange());
    if (!index || !context.preprocessing.isSameInEveryBuild(element->getSourceRange(), scope.start))
      return;
    edits.insert({index->before(name + "("), index->after(")")});
  }
  fix.edits.assign(edits.begin(), edits.end());
  const std::int64_t growth =
      isDynamic ? kBanks
                : context.ast.getTypeSizeInChars(tile->variable->getType()).getQuantity() / kBanks;
  if (auto made = tileCandidate(*tile, growth, finding, context, std::move(fix)))
    candidates.push_back(std::move(*made));
}

const Registered<Rewrite> kRewrite({"pad-flat-tile", propose, /*rank=*/2});

} // namespace
} // namespace lanelint::gpu
