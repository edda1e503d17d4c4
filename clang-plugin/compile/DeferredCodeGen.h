// Puts off code generation until the whole file is parsed.
#pragma once

#include "core/Cancellation.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/AST/DeclGroup.h>

#include <functional>
#include <vector>

namespace lanelint {

/// Notes down what the parser hands over, so that code can be generated once the whole AST, and
/// every error, is known.
class DeferredCodeGen : public clang::ASTConsumer {
public:
  using Finish = std::function<void(clang::ASTContext &, DeferredCodeGen &)>;
  /// Whether a function's body need not be parsed.
  using Skip = std::function<bool(const clang::FunctionDecl &)>;
  DeferredCodeGen(Skip skip, Finish finish) : skip_(std::move(skip)), finish_(std::move(finish)) {}

  void replay(clang::ASTContext &ast, clang::ASTConsumer &generator);

  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    const clang::FunctionDecl *function = declaration->getAsFunction();
    return function && skip_(*function);
  }
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    // Generating code reads further declarations from a preamble.
    if (generator_)
      return generator_->HandleTopLevelDecl(group);
    events_.emplace_back([group](ASTConsumer &to) { to.HandleTopLevelDecl(group); });
    return !isCancelled();
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override {
    defer(&ASTConsumer::HandleInlineFunctionDefinition, function);
  }
  void HandleTagDeclDefinition(clang::TagDecl *tag) override {
    defer(&ASTConsumer::HandleTagDeclDefinition, tag);
  }
  void CompleteTentativeDefinition(clang::VarDecl *variable) override {
    defer(&ASTConsumer::CompleteTentativeDefinition, variable);
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *variable) override {
    defer(&ASTConsumer::HandleCXXStaticMemberVarInstantiation, variable);
  }
  void HandleVTable(clang::CXXRecordDecl *record) override {
    defer(&ASTConsumer::HandleVTable, record);
  }
  void HandleTranslationUnit(clang::ASTContext &ast) override {
    if (!isCancelled())
      finish_(ast, *this);
  }

private:
  template <typename T> void defer(void (ASTConsumer::*handler)(T *), T *declaration) {
    events_.emplace_back([=](ASTConsumer &to) { (to.*handler)(declaration); });
  }

  Skip skip_;
  Finish finish_;
  ASTConsumer *generator_ = nullptr;
  std::vector<std::function<void(ASTConsumer &)>> events_;
};

/// Marks the user's inline and static functions that nobody calls as used, so that their loops are
/// compiled too. Outside the main file, only those that lead to a loop or, with `stores`, to a
/// static variable.
void keepUnusedFunctions(clang::ASTContext &ast, bool stores);

} // namespace lanelint
