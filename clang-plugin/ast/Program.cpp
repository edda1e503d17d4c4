#include "clang-plugin/ast/Program.h"

#include <clang/Analysis/Analyses/ExprMutationAnalyzer.h>

namespace lanelint::ast {

using namespace clang;

namespace {

/// Null for a variable that outlives its function's calls, or has none.
const FunctionDecl *ownerOf(const VarDecl &variable) {
  const auto *owner = dyn_cast<FunctionDecl>(variable.getDeclContext());
  return owner && variable.hasLocalStorage() && owner->hasBody() ? owner : nullptr;
}

} // namespace

Program::Program(const CompiledUnit &unit, const Buffers &buffers, const Build &command)
    : ast(unit.ast), build(command), source(ast, buffers),
      preprocessing(unit.preprocessor, unit.files.user), calls(unit.calls) {}

const Variables &Program::variablesOf(const FunctionDecl &function) const {
  const FunctionDecl *definition = function.getDefinition();
  return variables_.try_emplace(definition, *definition, *this).first->second;
}

bool Program::mayChange(const Stmt *statement, const VarDecl *variable) const {
  if (variable->getType().isConstant(ast))
    return false;
  const FunctionDecl *owner = ownerOf(*variable);
  if (!owner)
    return ExprMutationAnalyzer(*statement, ast).isMutated(variable);
  const Variables &variables = variablesOf(*owner);
  return variables.escapes(variable) || variables.isWrittenIn(variable, statement);
}

const Expr *Program::resolved(const Expr *expression) const {
  const VarDecl *variable = variableOf(expression);
  const FunctionDecl *owner = variable ? ownerOf(*variable) : nullptr;
  return owner && variable->isLocalVarDecl() && variable->hasInit() &&
                 !mentions(variable->getInit(), variable) && !mayChange(owner->getBody(), variable)
             ? variable->getInit()
             : expression;
}

} // namespace lanelint::ast
