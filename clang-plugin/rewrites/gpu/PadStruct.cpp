// Gives the structs of one shared array an odd number of words, and leaves their type as it is.
#include "clang-plugin/rewrites/Spelling.h"
#include "clang-plugin/rewrites/gpu/SharedTile.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

constexpr std::int64_t kWordBytes = 4;

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<BankConflictFacts>(&finding.facts);
  const auto tile = facts ? findTile(*facts, context) : std::nullopt;
  if (!tile || !tile->hasOneShape || !tile->declaration || !tile->declaration->isSingleDecl() ||
      tile->variable->hasExternalStorage() || tile->showsElementType)
    return;
  const QualType element = context.ast.getBaseElementType(tile->variable->getType());
  const CXXRecordDecl *record = element->getAsCXXRecordDecl();
  if (!record || !record->isTrivial() || record->isUnion() || record->hasAttr<FinalAttr>() ||
      context.ast.getTypeAlignInChars(element).getQuantity() > kWordBytes)
    return;
  const SourceEditor &source = context.source;
  TypeLoc written = tile->variable->getTypeSourceInfo()->getTypeLoc();
  while (const auto array = written.getAs<ArrayTypeLoc>())
    written = array.getElementLoc();
  const auto type = source.rangeOf(written.getSourceRange());
  const auto line = source.rangeOf(tile->variable->getLocation());
  if (!type || !line ||
      !llvm::all_of(source.text(*type), [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return;
  // `__shared__` is a macro, which some statements' ranges leave out.
  const StringRef before = source.contents(line->file).take_front(type->begin);
  const auto start =
      static_cast<unsigned>(before.find_last_of("\r\n") + 1 + source.indentOf(*type).size());
  if (before.substr(start).trim() != "__shared__")
    return;
  const Variables &scope = context.variablesOf(*tile->function);
  const std::string name = freshName(text("Padded{0}", source.text(*type)), scope);
  Fix fix{text("pad each '{0}' in this array by one word", source.text(*type)),
          Safety::Safe,
          {{line->file, start, 0,
            text("struct {0} : {1} {{ using {1}::operator=; int {2}; };{3}{4}", name,
                 source.text(*type), freshName("padding", scope), source.newline(*type),
                 source.indentOf(*type))},
           type->replacedBy(name)}};
  const auto count = static_cast<std::int64_t>(context.ast.getTypeSize(tile->variable->getType()) /
                                               context.ast.getTypeSize(element));
  if (auto made = tileCandidate(*tile, count * kWordBytes, finding, context, std::move(fix)))
    candidates.push_back(std::move(*made));
}

const Registered<Rewrite> kRewrite({"pad-struct", propose, /*rank=*/2});

} // namespace
} // namespace lanelint
