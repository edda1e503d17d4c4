#include "clang-plugin/compile/DeferredCodeGen.h"

#include "clang-plugin/ast/Ast.h"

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
  for (const FunctionDecl *function : userFunctions(ast)) {
    if (function->isUsed() || function->isDependentContext() || function->isConsteval() ||
        function->isDefaulted() || function->isMultiVersion() || isDeviceOnly(*function))
      continue;
    if (ast.getSourceManager().isInMainFile(function->getLocation()) ||
        anyWithin(function->getBody(), matters))
      for (FunctionDecl *declaration : function->redecls())
        declaration->addAttr(UsedAttr::CreateImplicit(ast));
  }
}

} // namespace lanelint
