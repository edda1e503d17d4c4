// Questions about the syntax of one function that several rewrites ask.
#pragma once

#include "clang-plugin/rewrites/Rewrite.h"

#include <clang/AST/ExprCXX.h>

namespace lanelint::syntax {

/// The nodes of one kind in a statement, itself included, outermost first.
template <typename Node> std::vector<const Node *> allOf(const clang::Stmt *statement) {
  std::vector<const Node *> found;
  anyWithin(statement, [&](const clang::Stmt &part) {
    if (const auto *node = llvm::dyn_cast<Node>(&part); node && !llvm::is_contained(found, node))
      found.push_back(node);
    return false;
  });
  return found;
}

/// Calls `visit` for each node, with those around it, innermost first. It says whether to go
/// inside.
void walk(const clang::Stmt *statement,
          llvm::function_ref<bool(const clang::Stmt &, llvm::ArrayRef<const clang::Stmt *>)> visit);

/// Without parentheses, implicit conversions and temporaries.
const clang::Expr *bare(const clang::Expr *expression);
/// The variable that an expression names, or null.
const clang::VarDecl *variableOf(const clang::Expr *expression);
bool mentions(const clang::Stmt *statement, const clang::ValueDecl *variable);
/// Whether a statement does anything with a variable but read it or its fields.
bool mayChange(const clang::Stmt *statement, const clang::VarDecl *variable);
std::optional<std::int64_t> constantOf(const clang::Expr *expression, const clang::ASTContext &ast);

/// `wanted`, with a number if the translation unit uses that name.
std::string freshName(const RewriteContext &context, const std::string &wanted);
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

/// What `make` gives for the instantiations of one text, if that is the same fix for them all.
template <typename Instances, typename Make>
std::optional<Fix> agreed(const Instances &instances, Make make) {
  std::optional<Fix> first;
  for (const auto &instance : instances) {
    std::optional<Fix> fix = make(instance);
    if (!fix || (first && first->edits != fix->edits))
      return std::nullopt;
    first = std::move(fix);
  }
  return first;
}

/// `for (counter = start; condition; counter += step)`, with a step of `++` as 1.
struct CountedLoop {
  const clang::ForStmt *loop = nullptr;
  const clang::VarDecl *counter = nullptr;
  /// Null where the counter goes on from its value.
  const clang::Expr *start = nullptr;
  /// Null for `++`.
  const clang::Expr *step = nullptr;
};
std::optional<CountedLoop> asCounted(const clang::Stmt *statement);

} // namespace lanelint::syntax
