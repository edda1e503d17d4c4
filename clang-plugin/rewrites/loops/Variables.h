// What one function does with its variables, and where its pointers come from.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>

#include <map>

namespace lanelint::loops {

/// The variable that an expression names, through parentheses and implicit casts.
const clang::VarDecl *variableOf(const clang::Expr *expression);
/// Whether two expressions are spelled alike and name the same things.
bool isSame(const clang::Expr &a, const clang::Expr &b, const clang::ASTContext &ast);
/// `std::vector` or `std::array`, which own their elements.
bool isContainer(clang::QualType type);
/// The container on which one of these methods is called.
const clang::Expr *containerOf(const clang::Expr &call, llvm::ArrayRef<llvm::StringRef> methods);
/// Whether its result depends on its arguments alone, and it does nothing else.
bool isPure(const clang::CallExpr &call, const clang::ASTContext &ast, unsigned depth = 0);
/// The statements of a block, or the one statement that stands in its place.
std::vector<const clang::Stmt *> statementsOf(const clang::Stmt *body);

class Variables {
public:
  explicit Variables(const clang::FunctionDecl &owner);

  [[nodiscard]] const clang::Stmt *parentOf(const clang::Stmt *node) const {
    return parents_.getParent(node);
  }
  [[nodiscard]] bool isWithin(const clang::Stmt *node, const clang::Stmt *outer) const;
  [[nodiscard]] std::vector<const clang::Expr *> usesIn(const clang::VarDecl *variable,
                                                        const clang::Stmt *outer) const;
  [[nodiscard]] bool isWrite(const clang::Expr *use) const;
  [[nodiscard]] bool isWrittenIn(const clang::VarDecl *variable, const clang::Stmt *outer) const;
  [[nodiscard]] bool isDeclaredIn(const clang::VarDecl *variable, const clang::Stmt *outer) const;
  [[nodiscard]] bool hasName(llvm::StringRef name) const;

  /// A local number or pointer whose address is never taken.
  [[nodiscard]] bool isScalar(const clang::VarDecl *variable) const;
  /// Its initializer, if that has the variable's value wherever the variable can be named.
  [[nodiscard]] const clang::Expr *definitionOf(const clang::VarDecl *variable) const;
  /// What the statements just before `loop` set it to, or null.
  [[nodiscard]] const clang::Expr *valueBefore(const clang::VarDecl *variable,
                                               const clang::Stmt *loop) const;
  /// Whether nothing outside `loop` reads what the loop leaves in it.
  [[nodiscard]] bool isDeadAfter(const clang::VarDecl *variable, const clang::Stmt *loop) const;
  /// The variable, member or call that a pointer or an object is derived from.
  [[nodiscard]] const clang::Expr *originOf(const clang::Expr *expression) const;
  /// Whether it may be made to point into another array.
  [[nodiscard]] bool isRedirected(const clang::VarDecl *pointer) const;

  const clang::FunctionDecl &function;
  /// It has labels, so that control may enter anywhere.
  bool jumps = false;

private:
  /// The operator that assigns or steps this use.
  [[nodiscard]] const clang::Expr *writerOf(const clang::Expr *use) const;
  [[nodiscard]] bool escapes(const clang::Expr *use) const;

  clang::ParentMap parents_;
  std::map<const clang::VarDecl *, std::vector<const clang::Expr *>> uses_;
  std::map<const clang::VarDecl *, const clang::Stmt *> declarations_;
  std::vector<const clang::NamedDecl *> named_;
};

} // namespace lanelint::loops
