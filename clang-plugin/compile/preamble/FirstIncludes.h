// Finds the headers that files share behind their own first header, so that those are parsed once.
#pragma once

#include "clang-plugin/compile/preamble/Directives.h"

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace lanelint {

/// Many projects start each file with a header of its own, which starts with one that all share.
/// Follows the first directive of `file` through such headers, as far as they lie beside each
/// other, and returns an include for each that is guarded, the innermost first. Putting those
/// before the file changes nothing, and shows what it has in common with others.
std::vector<Directive> firstIncludes(llvm::StringRef file, llvm::StringRef source,
                                     llvm::vfs::FileSystem &files,
                                     const clang::LangOptions &language);

} // namespace lanelint
