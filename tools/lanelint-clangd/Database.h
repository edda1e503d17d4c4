// Gives clangd a compile command for a file that the database does not list.
#pragma once

#include <clang/Tooling/CompilationDatabase.h>

namespace lanelint {

/// Lends a file that has no entry the untouched entry of another, which keeps that other's name:
/// a header gets that of a file that includes it. Failing that, `guessing` picks the entry, and it
/// has a `Heuristic`. `guessing` owns `listed`.
std::unique_ptr<clang::tooling::CompilationDatabase>
lendingDatabase(const clang::tooling::CompilationDatabase &listed,
                std::unique_ptr<clang::tooling::CompilationDatabase> guessing);

} // namespace lanelint
