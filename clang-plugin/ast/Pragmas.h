// Whether a pragma, in this build or another, forbids rewriting a loop.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// Whether a loop may be replaced by other statements: no pragma speaks of it or of the nest that
/// it is part of, and nothing that another build sees is bound to it.
bool isFreeOfPragmas(const clang::Stmt &loop, const Variables &scope);

} // namespace lanelint::ast
