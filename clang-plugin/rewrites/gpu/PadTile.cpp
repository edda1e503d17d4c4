// Lengthens the rows of a shared array, by the least that clears its bank conflicts.
#include "clang-plugin/rewrites/Spelling.h"
#include "clang-plugin/rewrites/gpu/SharedTile.h"
#include "core/Text.h"

namespace lanelint {

using namespace clang;

namespace {

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<BankConflictFacts>(&finding.facts);
  const auto tile = facts ? findTile(*facts, context) : std::nullopt;
  const ArrayTypeLoc row = tile ? lastDimension(*tile->variable) : ArrayTypeLoc();
  if (!tile || !row || !row.getSizeExpr() || row.getRBracketLoc().isMacroID())
    return;
  const auto size = context.source.rangeOf(row.getSizeExpr()->getSourceRange());
  // A typedef may hide further dimensions.
  if (!size || row.getElementLoc().getType()->isArrayType())
    return;
  const Expr *written = row.getSizeExpr()->IgnoreImplicit();
  const auto *binary = dyn_cast<BinaryOperator>(written);
  const bool bindsLoosely = isa<ConditionalOperator>(written) ||
                            (binary && !binary->isAdditiveOp() && !binary->isMultiplicativeOp());
  const auto bytesOf = [&](QualType type) {
    return static_cast<std::uint64_t>(context.ast.getTypeSizeInChars(type).getQuantity());
  };
  if (!tile->variable->getType()->isConstantArrayType() || bytesOf(row.getType()) == 0)
    return;
  const std::uint64_t rows = bytesOf(tile->variable->getType()) / bytesOf(row.getType());
  std::vector<std::uint64_t> paddings = facts->paddings;
  if (facts->wmmaPadding.value_or(0) != 0)
    paddings.push_back(*facts->wmmaPadding);
  for (const std::uint64_t padding : paddings) {
    // Every row must stay as aligned as its wide accesses and atomics found it.
    const std::uint64_t bytes = padding * bytesOf(row.getElementLoc().getType());
    if (tile->widestUse > 0 && bytes % tile->widestUse != 0)
      continue;
    Fix fix{
        text("pad each row by {0}", padding == 1 ? "one element" : text("{0} elements", padding)),
        Safety::Safe,
        {size->after(text("{0} + {1}", bindsLoosely ? ")" : "", padding))}};
    // Padding that is there already just grows.
    const auto *old = binary && binary->getOpcode() == BO_Add
                          ? dyn_cast<IntegerLiteral>(binary->getRHS()->IgnoreImplicit())
                          : nullptr;
    if (const auto number = old && !old->getBeginLoc().isMacroID()
                                ? context.source.rangeOf(old->getSourceRange())
                                : std::nullopt)
      fix.edits = {number->replacedBy(std::to_string(old->getValue().getZExtValue() + padding))};
    if (bindsLoosely)
      fix.edits.push_back(size->before("("));
    llvm::sort(fix.edits);
    for (const Expr *length : tile->leadingDimensions) {
      const auto range = context.source.rangeOf(length->getSourceRange());
      if (!range || !tile->hasOneShape)
        return;
      mergeEdits(fix.edits, range->replacedBy(
                                text("{0} + {1}", operandText(*length, context.source), padding)));
    }
    if (!tile->leadingDimensions.empty())
      addPromise(fix, "each fragment starts in an even row");
    if (auto made = tileCandidate(*tile, rows * bytes, finding, context, std::move(fix)))
      candidates.push_back(std::move(*made));
  }
}

const Registered<Rewrite> kRewrite({"pad-tile", propose});

} // namespace
} // namespace lanelint
