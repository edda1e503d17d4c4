// Which of the user's functions call or name which functions and global variables.
#pragma once

#include "clang-plugin/ast/Syntax.h"

#include <llvm/ADT/SetVector.h>

namespace lanelint::ast {

/// The functions that a node calls, with the constructors and destructors that nobody wrote.
llvm::SmallVector<const clang::FunctionDecl *> calleesOf(const clang::Stmt &node);
/// The default argument or default member initializer that a node stands for, or null.
const clang::Expr *defaultOf(const clang::Stmt &node);
/// All that a call runs: a constructor's initializers, and the body.
llvm::SmallVector<const clang::Stmt *> codeOf(const clang::FunctionDecl &function);

struct Reference {
  enum class Kind : std::uint8_t {
    Call,
    /// The name of a function or a global variable. A direct call has one too.
    Name,
    /// The user holds the text of this lambda.
    Lambda,
  };
  Kind kind;
  const clang::Stmt *site;
  const clang::FunctionDecl *user;
  /// Null for an overloaded name that a template leaves open.
  const clang::NamedDecl *used;
};

class CallGraph {
public:
  using Functions = llvm::SetVector<const clang::FunctionDecl *>;

  explicit CallGraph(clang::ASTContext &ast);

  /// As `userFunctions` gives them.
  [[nodiscard]] llvm::ArrayRef<const clang::FunctionDecl *> functions() const { return functions_; }
  [[nodiscard]] llvm::ArrayRef<Reference> referencesIn(const clang::FunctionDecl &user) const;
  /// Without those in templates that are not instantiated.
  [[nodiscard]] llvm::ArrayRef<Reference> referencesTo(const clang::Decl &used) const;
  /// Those of them that are calls.
  [[nodiscard]] std::vector<Reference> callsOf(const clang::FunctionDecl &callee) const;

  /// The functions themselves, and the user's functions that they may run.
  [[nodiscard]] Functions withCallees(Functions functions) const;
  /// The functions themselves, and those that may run them.
  [[nodiscard]] Functions withCallers(Functions functions) const;

private:
  void add(const clang::Stmt *code, const clang::FunctionDecl &user);

  std::vector<const clang::FunctionDecl *> functions_;
  /// By canonical declaration.
  llvm::DenseMap<const clang::Decl *, std::vector<Reference>> from_;
  llvm::DenseMap<const clang::Decl *, std::vector<Reference>> to_;
};

} // namespace lanelint::ast
