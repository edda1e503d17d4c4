// The pragmas before a statement, in this build or another, and whether they forbid a rewrite.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// Each as its words after `#pragma`. Empty if something else stands between the statement and what
/// the AST has before it, as a hidden `if` may.
std::optional<std::vector<std::vector<llvm::StringRef>>>
pragmasBefore(const clang::Stmt &statement, const clang::Stmt &parent,
              const Preprocessing &preprocessing);

/// Whether a loop may be replaced by other statements: no pragma speaks of it or of the nest that
/// it is part of, and nothing that another build sees is bound to it.
bool isFreeOfPragmas(const clang::Stmt &loop, const Variables &scope);

} // namespace lanelint::ast
