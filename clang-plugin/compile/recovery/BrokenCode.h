// Tells whose code each compile error lies in, and hides the broken functions so that the kernels
// still compile. Such errors come from a library that is not installed, and from Ascend's vector
// code, most of whose API has no stand-in.
#pragma once

#include <clang/AST/Decl.h>

#include <vector>

namespace lanelint {

/// Tells who runs the code at a place.
class CodeMap {
public:
  enum class Runner : std::uint8_t { Nobody, Host, ScalarUnit, Lanes };

  /// Of the libraries, it knows only the host functions that hold one of the `errors`.
  CodeMap(clang::ASTContext &ast, llvm::ArrayRef<clang::SourceLocation> errors);

  /// The signature of a host function is `Nobody`'s, like other declarations.
  [[nodiscard]] Runner runnerAt(clang::SourceLocation place) const;
  /// Whether an error elsewhere has left a gap in code that threads run.
  [[nodiscard]] bool harmsLanes() const;

private:
  const clang::SourceManager &sources_;
  std::vector<const clang::FunctionDecl *> functions_;
  /// The bodies that threads reach, whatever their functions are marked for.
  llvm::DenseSet<clang::SourceLocation> reached_;
};

/// The entries of hybrid kernels, the functions that an error has touched, and their callers in
/// device code.
std::vector<const clang::FunctionDecl *>
unfitForLanes(clang::ASTContext &ast, llvm::ArrayRef<clang::SourceLocation> errors);

/// While it lives, the functions are mere declarations, and get no code.
class HiddenBodies {
public:
  explicit HiddenBodies(llvm::ArrayRef<const clang::FunctionDecl *> functions);
  ~HiddenBodies();
  HiddenBodies(const HiddenBodies &) = delete;
  HiddenBodies &operator=(const HiddenBodies &) = delete;

private:
  std::vector<std::pair<clang::FunctionDecl *, clang::Stmt *>> bodies_;
};

} // namespace lanelint
