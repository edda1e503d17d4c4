// Pieces of text for new code, in the words and the layout of the old.
#pragma once

#include "clang-plugin/ast/Names.h"
#include "clang-plugin/rewrites/Rewrite.h"

namespace lanelint {

/// The text of an expression, in parentheses unless it can be a factor as it is.
std::string operandText(const clang::Expr &expression, const SourceEditor &source);
std::string typeText(clang::QualType type, const clang::ASTContext &ast);
/// The same inside a function, where a type that is a parameter of its template keeps that name.
std::string typeText(clang::QualType type, const clang::FunctionDecl &function);
/// The text of a range after the edits inside it, with its first line's indentation taken off all.
std::string excerpt(const TextRange &range, llvm::ArrayRef<Edit> edits, const SourceEditor &source);
/// Lines that end in "\n", each put on a new line with the indentation of `place`.
std::string onNewLines(llvm::StringRef lines, const TextRange &place, const SourceEditor &source);
/// The end of the line on which a statement ends, if only a comment follows it; else its own end.
TextRange endOfLine(const TextRange &statement, const SourceEditor &source);

} // namespace lanelint
