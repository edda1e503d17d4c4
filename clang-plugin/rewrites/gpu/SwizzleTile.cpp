// XORs the column of a shared array with its row, where padding fails or costs occupancy.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "clang-plugin/rewrites/gpu/SharedTile.h"
#include "core/Text.h"

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

std::string keyText(std::string row, const Swizzle &swizzle) {
  if (swizzle.rowsPerStep > 1)
    row += text(" / {0}", swizzle.rowsPerStep);
  row += text(" % {0}", swizzle.steps);
  return swizzle.unit > 1 ? text("({0} * {1})", row, swizzle.unit) : text("({0})", row);
}

/// Takes the `+ 1` off `tile[N][N + 1]`.
bool dropPadding(const SharedTile &tile, const Swizzle &swizzle, const RewriteContext &context,
                 Fix &fix) {
  const ArrayTypeLoc row = lastDimension(*tile.variable);
  const Expr *size = row ? row.getSizeExpr() : nullptr;
  const auto range = size ? context.source.rangeOf(size->getSourceRange()) : std::nullopt;
  if (!size || !range)
    return false;
  const auto *sum = dyn_cast<BinaryOperator>(bare(size));
  const bool isSum = sum && sum->getOpcode() == BO_Add &&
                     constantOf(sum->getLHS(), context.ast) == swizzle.rowElements;
  const std::string kept = isSum ? context.source.text(sum->getLHS()->getSourceRange())
                                 : std::to_string(swizzle.rowElements);
  fix.edits.push_back(range->replacedBy(kept));
  fix.title = "drop the padding, and " + fix.title;
  // Only a column that is a thread's index is sure to have been seen at its largest.
  const auto isThreadIndex = [&](const ArraySubscriptExpr *element) {
    const auto value = gridValueOf(*bare(context.resolved(element->getIdx())));
    return value && value->kind == GridValue::ThreadIndex;
  };
  if (!llvm::all_of(tile.elements, isThreadIndex) ||
      llvm::any_of(gpu::kernelsRunning(*tile.function, context),
                   [](const FunctionDecl *kernel) { return isVisibleElsewhere(*kernel); }) ||
      llvm::any_of(context.report.kernels,
                   [](const KernelRecord &kernel) { return kernel.block && !kernel.launch; }))
    addPromise(fix, text("no column reaches {0}", swizzle.rowElements));
  return !kept.empty();
}

bool swizzleRows(const SharedTile &tile, const Swizzle &swizzle, const RewriteContext &context,
                 Fix &fix) {
  const SourceEditor &source = context.source;
  for (const ArraySubscriptExpr *element : tile.elements) {
    const auto *outer = dyn_cast<ArraySubscriptExpr>(element->getBase()->IgnoreParenImpCasts());
    const auto column = source.rangeOf(element->getIdx()->getSourceRange());
    const std::string row = outer ? operandText(*outer->getIdx(), source) : "";
    // The row is worked out twice.
    if (!column || row.empty() || mentions(outer->getIdx(), tile.variable) ||
        !isRepeatable(element, context.variablesOf(*tile.function)) ||
        !context.preprocessing.isSameInEveryBuild(element->getSourceRange(),
                                                  tile.variable->getLocation()))
      return false;
    fix.edits.push_back(column->replacedBy(
        text("{0} ^ {1}", operandText(*element->getIdx(), source), keyText(row, swizzle))));
  }
  return true;
}

/// What a flat array lacks of a whole last row.
std::uint64_t missingElements(const SharedTile &tile, const Swizzle &swizzle,
                              const ASTContext &ast) {
  const auto *sized = ast.getAsConstantArrayType(tile.variable->getType());
  return sized ? llvm::alignTo(sized->getZExtSize(), swizzle.rowElements) - sized->getZExtSize()
               : 0;
}

bool swizzleFlat(const SharedTile &tile, const Swizzle &swizzle, const RewriteContext &context,
                 Fix &fix) {
  const SourceEditor &source = context.source;
  const auto declaration =
      tile.declaration ? source.rangeOfStatement(*tile.declaration) : std::nullopt;
  if (!declaration)
    return false;
  const std::string name =
      freshName(tile.variable->getNameAsString() + "Slot", context.variablesOf(*tile.function));
  fix.edits.push_back(
      endOfLine(*declaration, source)
          .after(onNewLines(text("const auto {0} = [](unsigned i) {{ return i ^ {1}; };", name,
                                 keyText(text("i / {0}", swizzle.rowElements), swizzle)),
                            *declaration, source)));
  for (const ArraySubscriptExpr *element : tile.elements) {
    const auto index = source.rangeOf(element->getIdx()->getSourceRange());
    if (!index || !context.preprocessing.isSameInEveryBuild(element->getSourceRange(),
                                                            tile.variable->getLocation()))
      return false;
    fix.edits.insert(fix.edits.end(), {index->before(name + "("), index->after(")")});
  }
  const auto *sized = context.ast.getAsConstantArrayType(tile.variable->getType());
  if (!sized)
    addPromise(fix,
               text("'{0}' has a multiple of {1} elements and no other array shares its memory",
                    tile.variable->getName(), swizzle.rowElements));
  if (const std::uint64_t missing = missingElements(tile, swizzle, context.ast); missing > 0) {
    const ArrayTypeLoc brackets = lastDimension(*tile.variable);
    const auto size =
        brackets ? source.rangeOf(brackets.getSizeExpr()->getSourceRange()) : std::nullopt;
    if (!size)
      return false;
    fix.edits.push_back(
        size->replacedBy(text("{0} + {1}", operandText(*brackets.getSizeExpr(), source), missing)));
  }
  // A lambda would have to capture the new name.
  return allOf<LambdaExpr>(tile.function->getBody()).empty();
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<BankConflictFacts>(&finding.facts);
  const auto tile = facts ? findTile(*facts, context) : std::nullopt;
  if (!facts || !tile || !tile->hasOneShape || tile->hasHiddenUses ||
      !tile->leadingDimensions.empty())
    return;
  const SharedArray &array = facts->array;
  auto place = facts->paddingCostsOccupancy ? candidates.begin() : candidates.end();
  for (const Swizzle &swizzle : facts->swizzles) {
    Fix fix{array.rowElements != 0 ? "XOR the column with the row"
                                   : "XOR each index with its higher bits"};
    if (swizzle.unit * array.elementBytes < tile->widestUse ||
        !(array.rowElements != 0 ? swizzleRows : swizzleFlat)(*tile, swizzle, context, fix) ||
        (array.rowElements > swizzle.rowElements && !dropPadding(*tile, swizzle, context, fix)))
      continue;
    const ConstantArrayType *type = context.ast.getAsConstantArrayType(tile->variable->getType());
    std::int64_t growth = array.rowElements == 0
                              ? missingElements(*tile, swizzle, context.ast) * array.elementBytes
                              : 0;
    if (type && array.rowElements > swizzle.rowElements)
      growth -= (array.rowElements - swizzle.rowElements) * array.elementBytes *
                (context.ast.getConstantArrayElementCount(type) / array.rowElements);
    if (auto made = tileCandidate(*tile, growth, finding, context, std::move(fix)))
      place = std::next(candidates.insert(place, std::move(*made)));
  }
}

const Registered<Rewrite> kRewrite({"swizzle-tile", propose, /*rank=*/1});

} // namespace
} // namespace lanelint
