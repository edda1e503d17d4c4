// Records the text, array and struct of each expression that reads or writes memory.
#pragma once

#include "clang-plugin/ast/Ast.h"
#include "passes/source/SourceFacts.h"

namespace lanelint {

/// Notes the memory that this one node reads or writes, not that of the nodes below it.
void noteAccesses(const clang::Expr &expression, const clang::ASTContext &ast,
                  const Locator &locate, SourceFacts &facts);

} // namespace lanelint
