// What the hosts inside Clang share: from a compiler to a request, and from findings to its places.
#pragma once

#include "clang-plugin/client/Protocol.h"

#include <clang/Basic/Diagnostic.h>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace lanelint {

/// The canonical path; empty if the input is no file.
std::string mainFileOf(const clang::SourceManager &sources);

/// The file that a compiler is parsing, with its flags, its text and the nearest settings.
llvm::Expected<Request> requestFor(clang::CompilerInstance &compiler);

/// Turns the places of a report into those of a compiler.
class HostPlaces {
public:
  explicit HostPlaces(const clang::SourceManager &sources) : sources_(sources) {}

  /// Invalid if the compiler has not read the file.
  [[nodiscard]] clang::SourceLocation locationOf(const Location &where) const;
  [[nodiscard]] clang::CharSourceRange rangeOf(const Finding &finding) const;
  /// Empty unless every edit has a place.
  [[nodiscard]] std::vector<clang::FixItHint> hintsOf(const Fix &fix) const;

private:
  [[nodiscard]] clang::FileID fileOf(const std::string &path) const;

  const clang::SourceManager &sources_;
};

/// "fix (safe): ...", with the code of a manual one.
std::string describe(const Fix &fix);

/// Why the file, or part of it, was not analyzed; empty if all of it was.
std::string shortfallOf(const Report &report);

} // namespace lanelint
