// `#pragma GCC target`, which Clang ignores.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace lanelint {

class TargetPragmas {
public:
  /// This must outlive the parse.
  void listen(clang::Preprocessor &preprocessor);

  [[nodiscard]] bool empty() const { return changes_.empty(); }

  /// Gives each of the user's functions the `target` attribute that the pragmas before it stand
  /// for.
  void apply(clang::ASTContext &ast) const;

private:
  class Handler;

  /// From each place on: the features, with commas between them.
  std::vector<std::pair<clang::SourceLocation, std::string>> changes_;
  /// What `push_options` has saved.
  std::vector<std::string> saved_;
};

} // namespace lanelint
