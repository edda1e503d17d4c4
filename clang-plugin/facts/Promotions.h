// Finds the operations on floats that a literal or a function makes ones on doubles.
#pragma once

#include "clang-plugin/ast/Ast.h"

namespace lanelint {

/// It leaves out what is assigned to a double, since there the precision is meant.
void notePromotions(const clang::FunctionDecl &function, const Locator &locate, SourceFacts &facts);

} // namespace lanelint
