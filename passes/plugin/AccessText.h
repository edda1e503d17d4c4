// Recovers the expression of a load or store from its source line, for lack of an AST.
#pragma once

#include "passes/source/SourceMap.h"

namespace lanelint {

/// The expression of a load or store, from the text of its line. Clang places a load at the last
/// name before any subscripts, and a store or an update at its operator. Empty where the text is
/// not a plain chain of names, members and subscripts, as in a macro.
std::optional<AccessSite> readAccess(llvm::StringRef line, const Location &where,
                                     const AccessKind &kind);

} // namespace lanelint
