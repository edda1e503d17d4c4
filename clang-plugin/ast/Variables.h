// What one function does with its variables. A mention that the AST lacks, in code that is compiled
// out or in an argument that a macro drops, counts as the worst that it could be.
#pragma once

#include "clang-plugin/ast/Preprocessing.h"
#include "clang-plugin/ast/Syntax.h"

#include <clang/AST/ParentMap.h>

namespace lanelint::ast {

class Program;

/// What becomes of an lvalue, from the most harmless.
enum class Usage : std::uint8_t {
  /// Only its size is taken.
  Measured,
  Read,
  Written,
  /// Its address may be kept, or the use is not understood.
  Escapes,
};

class Variables {
public:
  Variables(const clang::FunctionDecl &owner, const Program &whole);

  [[nodiscard]] const clang::Stmt *parentOf(const clang::Stmt *node) const {
    return parents_.getParent(node);
  }
  [[nodiscard]] bool isWithin(const clang::Stmt *node, const clang::Stmt *outer) const;
  /// With a null `outer`, all of them, even those in types and in local declarations.
  [[nodiscard]] std::vector<const clang::Expr *> usesIn(const clang::VarDecl *variable,
                                                        const clang::Stmt *outer) const;
  /// Whether some type is derived from it, as by `decltype`.
  [[nodiscard]] bool isNamedInType(const clang::VarDecl *variable) const {
    return usesIn(variable, nullptr).size() > usesIn(variable, function.getBody()).size();
  }
  /// The mentions in its scope that the AST lacks.
  [[nodiscard]] std::vector<Word> hiddenUsesOf(const clang::VarDecl *variable) const;
  /// Whether the function's text has this identifier, compiled or not.
  [[nodiscard]] bool hasName(llvm::StringRef name) const;
  /// Whether text that the AST lacks has it, and may declare it there.
  [[nodiscard]] bool hasHiddenName(llvm::StringRef name) const;

  [[nodiscard]] Usage usageOf(const clang::Expr *lvalue) const;
  [[nodiscard]] bool isWrite(const clang::Expr *use) const {
    return usageOf(use) == Usage::Written;
  }
  /// The operator that assigns or steps this very use, or null.
  [[nodiscard]] const clang::Expr *writerOf(const clang::Expr *use) const;
  [[nodiscard]] bool isWrittenIn(const clang::VarDecl *variable, const clang::Stmt *outer) const;
  [[nodiscard]] bool isDeclaredIn(const clang::VarDecl *variable, const clang::Stmt *outer) const;
  /// The block or the loop whose end ends a local variable.
  [[nodiscard]] const clang::Stmt *scopeOf(const clang::VarDecl *variable) const;
  /// Whether it may be reached in other ways than the uses in sight.
  [[nodiscard]] bool escapes(const clang::VarDecl *variable) const;
  /// Whether a statement sets a local variable that is declared outside `within`.
  [[nodiscard]] bool setsOuterVariable(const clang::Stmt *statement,
                                       llvm::ArrayRef<const clang::Stmt *> within) const;

  /// A local number or pointer that does not escape.
  [[nodiscard]] bool isScalar(const clang::VarDecl *variable) const;
  /// Its initializer, if that has the variable's value wherever the variable can be named.
  [[nodiscard]] const clang::Expr *definitionOf(const clang::VarDecl *variable) const;
  /// What the statements just before `loop` set it to, or null.
  [[nodiscard]] const clang::Expr *valueBefore(const clang::VarDecl *variable,
                                               const clang::Stmt *loop) const;
  /// Whether nothing outside `loop` reads what the loop leaves in it.
  [[nodiscard]] bool isDeadAfter(const clang::VarDecl *variable, const clang::Stmt *loop) const;

  const clang::FunctionDecl &function;
  const Program &program;
  const clang::ASTContext &ast;
  /// Where its body starts, from which other places are judged to be configurable.
  clang::SourceLocation start;
  /// Control may enter anywhere: it has labels, or other blocks in another build.
  bool jumps = false;
  /// The answers that Configuration.h and Types.h have given for this function.
  mutable std::map<const clang::Decl *, bool> configurableConstants;
  mutable std::map<const clang::Decl *, std::string> configurableTypes;

private:
  [[nodiscard]] Usage usageAsArgument(const clang::Expr *lvalue, const clang::Expr &call) const;

  clang::ParentMap parents_;
  std::map<const clang::VarDecl *, std::vector<const clang::Expr *>> uses_;
  std::map<const clang::VarDecl *, const clang::Stmt *> declarations_;
  std::set<llvm::StringRef> names_;
  std::multimap<llvm::StringRef, Word> hidden_;
  mutable std::map<const clang::VarDecl *, bool> escapes_;
};

} // namespace lanelint::ast
