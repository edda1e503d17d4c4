#include "clang-plugin/compile/DeferredCodeGen.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/ast/CallGraph.h"

#include <clang/AST/Attr.h>

namespace lanelint {

using namespace clang;

void DeferredCodeGen::replay(ASTContext &ast, ASTConsumer &generator) {
  generator.Initialize(ast);
  generator_ = &generator;
  for (const auto &event : std::exchange(events_, {}))
    event(generator);
  generator.HandleTranslationUnit(ast);
  generator_ = nullptr;
}

void keepUnusedFunctions(ASTContext &ast, bool stores) {
  const auto matters = [&](const Stmt &part) {
    const auto *use = stores ? dyn_cast<DeclRefExpr>(&part) : nullptr;
    return isLoop(part) || (use && isStaticState(*use->getDecl()));
  };
  const ast::CallGraph calls(ast);
  ast::CallGraph::Functions needed;
  for (const FunctionDecl *function : calls.functions())
    if (anyWithin(function->getBody(), matters))
      needed.insert(function);
  needed = calls.withCallers(std::move(needed));
  for (const FunctionDecl *function : calls.functions()) {
    // A virtual function counts as used even where another file has the table that names it.
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const bool isCalled = function->isUsed() && !(method && method->isVirtual());
    if (isCalled || function->isDependentContext() || function->isConsteval() ||
        function->isDefaulted() || function->isMultiVersion() || isDeviceOnly(*function))
      continue;
    if (ast.getSourceManager().isInMainFile(function->getLocation()) || needed.contains(function))
      for (FunctionDecl *declaration : function->redecls())
        declaration->addAttr(UsedAttr::CreateImplicit(ast));
  }
}

} // namespace lanelint
