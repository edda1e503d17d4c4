// Reads the user's text behind the AST, and makes edits that keep its style.
#pragma once

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/compile/Frontend.h"
#include "passes/source/SourceFacts.h"

namespace lanelint {

/// Bytes of one of the user's files.
struct TextRange {
  std::string file;
  unsigned begin = 0;
  unsigned end = 0;

  [[nodiscard]] Edit replacedBy(std::string text) const {
    return {file, begin, end - begin, std::move(text)};
  }
  [[nodiscard]] Edit before(std::string text) const { return {file, begin, 0, std::move(text)}; }
  [[nodiscard]] Edit after(std::string text) const { return {file, end, 0, std::move(text)}; }
};

class SourceEditor {
public:
  SourceEditor(const clang::ASTContext &ast, const Buffers &buffers)
      : ast_(ast), buffers_(buffers), locate_(ast.getSourceManager()) {}

  /// Empty for what cannot be edited: part of a macro's expansion or its arguments, a system
  /// header, or text after `#line`.
  [[nodiscard]] std::optional<TextRange> rangeOf(clang::SourceRange tokens) const;
  /// With the semicolon that ends it.
  [[nodiscard]] std::optional<TextRange> rangeOfStatement(const clang::Stmt &statement) const;

  [[nodiscard]] llvm::StringRef contents(const std::string &file) const;
  [[nodiscard]] llvm::StringRef text(const TextRange &range) const {
    return contents(range.file).slice(range.begin, range.end);
  }
  /// Empty if it cannot be edited.
  [[nodiscard]] std::string text(clang::SourceRange tokens) const;

  /// The blanks that start the line on which the range begins.
  [[nodiscard]] std::string indentOf(const TextRange &range) const;
  /// Whether only blanks stand before it on its line.
  [[nodiscard]] bool startsLine(const TextRange &range) const;
  /// One level of indentation, as the lines around the range have it.
  [[nodiscard]] std::string indentStep(const TextRange &range) const;
  /// The file's line end.
  [[nodiscard]] std::string newline(const TextRange &range) const;

  /// Lines and columns, up to the last character.
  [[nodiscard]] SourceSpan spanOf(clang::SourceRange tokens) const;
  [[nodiscard]] Location placeOf(clang::SourceLocation place) const { return locate_(place); }

  /// In HIP's macro for a launch, which uses each argument once, so that they can be edited.
  [[nodiscard]] bool isInLaunchMacro(clang::SourceLocation place) const;

private:
  [[nodiscard]] llvm::StringRef lineBefore(const TextRange &range) const;

  const clang::ASTContext &ast_;
  const Buffers &buffers_;
  Locator locate_;
  /// The compiler's own copies of CUDA files have been respelled.
  mutable Buffers contents_;
};

} // namespace lanelint
