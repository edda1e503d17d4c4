// Where a pointer comes from, which decides whether two pointers can overlap.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// The variable, member or call that a pointer or an object is derived from. It is the expression
/// itself where that is not known, as for a pointer that is made from an integer.
const clang::Expr *originOf(const clang::Expr *expression, const Variables &scope);

/// What kind of memory an origin stands for, from the best known.
enum class Provenance : std::uint8_t { Local, Global, Restricted, Parameter, Outside, Unknown };
Provenance provenanceOf(const clang::Expr *origin, const Variables &scope);

/// Two calls that allocate give different memory, however alike they are.
bool isSameOrigin(const clang::Expr *a, const clang::Expr *b, const Variables &scope);

/// Whether some caller in the file shows that two origins in a function may be one array.
bool callersMayOverlap(const clang::Expr *a, const clang::Expr *b, const Variables &scope);

/// Whether every caller is in sight, and passes memory for one that is apart from the other's.
bool callersKeepApart(const clang::Expr *a, const clang::Expr *b, const Variables &scope);

/// The object that an origin is a member of, or the origin itself.
const clang::Expr *withoutMembers(const clang::Expr *origin);

} // namespace lanelint::ast
