// Lengthens the rows of a shared array, by the least that clears its bank conflicts.
#include "clang-plugin/rewrites/gpu/SharedTile.h"
#include "core/Text.h"

namespace lanelint {

using namespace clang;

namespace {

class PadTile : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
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
    for (const std::uint64_t padding : facts->paddings) {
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
      candidates.push_back(tileCandidate(*tile, finding, context, std::move(fix)));
    }
  }
};

const Rewrites::Add<PadTile> kRegistration("pad-tile", "");

} // namespace
} // namespace lanelint
