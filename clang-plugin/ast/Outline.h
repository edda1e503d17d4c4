// The tokens and directives of one file as it is written, with the branches that are compiled out.
#pragma once

#include <clang/Basic/LangOptions.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TokenKinds.h>

#include <map>
#include <set>

namespace lanelint::ast {

class Outline {
public:
  struct Token {
    llvm::StringRef text;
    clang::tok::TokenKind kind;
    clang::SourceLocation place;
    /// The index of the `#` that starts its directive; empty outside directives.
    std::optional<size_t> directive;
  };
  /// From an `#if`, `#elif` or `#else` to the next directive of the same conditional.
  struct Branch {
    clang::SourceLocation begin;
    clang::SourceLocation end;

    [[nodiscard]] bool holds(clang::SourceLocation place) const {
      return begin < place && place < end;
    }
  };

  Outline(clang::FileID file, const clang::SourceManager &sources,
          const clang::LangOptions &language);

  /// The index of the first token at or after a place in the file.
  [[nodiscard]] size_t indexAt(clang::SourceLocation place) const;
  /// The tokens of a directive after its `#`.
  [[nodiscard]] llvm::ArrayRef<Token> directiveAt(size_t hash) const;
  /// Such as "ifdef"; empty for a token outside directives.
  [[nodiscard]] llvm::StringRef directiveOf(const Token &token) const;

  std::vector<Token> tokens;
  /// Without the include guard, and those that `#if 0` and `#if 1` decide for every build.
  std::vector<Branch> branches;
  /// By macro, the `#` of each `#define` and `#undef`.
  std::multimap<llvm::StringRef, size_t> macros;

  /// Which of "optimize" and "target" a string follows: anywhere, and in directives.
  std::set<llvm::StringRef> options;
  std::set<llvm::StringRef> directiveOptions;

private:
  [[nodiscard]] bool isIncludeGuard(const Branch &branch) const;
};

} // namespace lanelint::ast
