#include "clang-plugin/rewrites/Spelling.h"

#include "core/Text.h"

namespace lanelint {

using namespace clang;

std::string operandText(const Expr &expression, const SourceEditor &source) {
  const std::string written = source.text(expression.getSourceRange());
  return !written.empty() && isa<BinaryOperator, ConditionalOperator>(expression.IgnoreImplicit())
             ? "(" + written + ")"
             : written;
}

std::string typeText(QualType type, const ASTContext &ast) {
  PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return type.getUnqualifiedType().getAsString(policy);
}

std::string typeText(QualType type, const FunctionDecl &function) {
  const auto *given = dyn_cast<SubstTemplateTypeParmType>(type.getTypePtr());
  const TemplateTypeParmDecl *parameter = given ? given->getReplacedParameter() : nullptr;
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  if (!pattern || !parameter || !parameter->getIdentifier() || parameter->isImplicit() ||
      !parameter->getDeclContext()->Encloses(pattern))
    return typeText(type, function.getASTContext());
  return parameter->getNameAsString();
}

std::string excerpt(const TextRange &range, ArrayRef<Edit> edits, const SourceEditor &source) {
  std::vector<Edit> inside;
  for (const Edit &edit : edits)
    if (edit.file == range.file && edit.offset >= range.begin &&
        edit.offset + edit.length <= range.end)
      inside.push_back({edit.file, edit.offset - range.begin, edit.length, edit.text});
  llvm::sort(inside);
  const std::string edited = applyEdits(source.text(range), range.file, inside);
  const std::string indent = source.indentOf(range);
  std::string lines;
  for (StringRef rest = edited; !rest.empty();) {
    StringRef line = takeLine(rest);
    line.consume_front(indent);
    lines += line.str() + "\n";
  }
  return lines;
}

std::string onNewLines(StringRef lines, const TextRange &place, const SourceEditor &source) {
  std::string placed;
  while (!lines.empty()) {
    const StringRef line = takeLine(lines);
    placed += source.newline(place) + (line.empty() ? "" : source.indentOf(place)) + line.str();
  }
  return placed;
}

TextRange endOfLine(const TextRange &statement, const SourceEditor &source) {
  StringRef rest = source.contents(statement.file).substr(statement.end);
  const StringRef line = takeLine(rest);
  const bool ends = line.trim().empty() || line.ltrim().starts_with("//");
  return {statement.file, statement.begin,
          statement.end + static_cast<unsigned>(ends ? line.size() : 0)};
}

} // namespace lanelint
