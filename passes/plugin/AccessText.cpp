#include "passes/plugin/AccessText.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Takes the chain off the end of `before`.
void dropChain(StringRef &before) {
  for (unsigned depth = 0; !before.empty(); before = before.drop_back()) {
    const char c = before.back();
    if (c == ']')
      ++depth;
    else if (depth > 0)
      depth -= c == '[' ? 1 : 0;
    else if (before.ends_with("->") || before.ends_with("::"))
      before = before.drop_back();
    else if (!isNamePart(c) && c != '.')
      return;
  }
}

/// Takes a name and its subscripts off the front of `after`.
void dropElement(StringRef &after) {
  after = after.drop_while(isNamePart);
  for (unsigned depth = 0; !after.empty() && (depth > 0 || after.front() == '[');
       after = after.drop_front())
    depth += (after.front() == '[' ? 1 : 0) - (after.front() == ']' ? 1 : 0);
}

} // namespace

std::optional<AccessSite> readAccess(StringRef line, const Location &where,
                                     const AccessKind &kind) {
  if (where.column > line.size())
    return std::nullopt;
  StringRef before = line.take_front(where.column - 1);
  StringRef after = line.drop_front(before.size());
  if (isNamePart(after.front())) {
    dropElement(after);
    if (after.starts_with('(') || after.empty())
      return std::nullopt;
  } else if (after.ltrim("+-*/%&|^<>").starts_with('=') || after.starts_with("++") ||
             after.starts_with("--")) {
    before = before.rtrim();
    after = line.drop_front(before.size());
  } else {
    return std::nullopt;
  }
  dropChain(before);
  StringRef chain = line.slice(before.size(), line.size() - after.size());
  // After a star it may be the pointer or what that points to.
  if (chain.empty() || !isNamePart(chain.front()) || before.ends_with('*'))
    return std::nullopt;
  // A pointer that is read here is most likely the one that the last subscript indexes.
  if (kind.isPointer && !kind.writes && chain.ends_with(']'))
    chain = chain.take_front(chain.contains("][") ? chain.rfind("][") + 1 : chain.find('['));
  return AccessSite{.anchor = where,
                    .begin = {where.file, where.line, static_cast<unsigned>(before.size()) + 1},
                    .length = static_cast<unsigned>(chain.size()),
                    .text = chain.str(),
                    .array = chain.split('[').first.str(),
                    .reads = !kind.writes,
                    .writes = kind.writes,
                    .isPointer = kind.isPointer};
}

} // namespace lanelint
