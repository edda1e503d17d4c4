// Finds the directives at the top of a file, which can be precompiled.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace clang {
class LangOptions;
} // namespace clang

namespace lanelint {

/// A directive at the top of a file, or a whole conditional that holds nothing but directives.
struct Directive {
  std::string text;
  /// Where the next token starts.
  unsigned end = 0;
  bool includes = false;
  /// It may look for a header beside the file.
  bool isLocal = false;
};

/// Those before the first line of code, as long as they mean the same in a header of their own.
/// `source` must be followed by a null character.
std::vector<Directive> leadingDirectives(llvm::StringRef source,
                                         const clang::LangOptions &language);

} // namespace lanelint
