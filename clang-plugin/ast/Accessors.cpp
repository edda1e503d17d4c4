#include "clang-plugin/ast/Accessors.h"

#include "clang-plugin/ast/Configuration.h"

namespace lanelint::ast {

using namespace clang;

const Expr *Accessor::argumentFor(const Expr &name) const {
  const auto *parameter =
      isa<DeclRefExpr>(name) ? dyn_cast_or_null<ParmVarDecl>(variableOf(&name)) : nullptr;
  return parameter ? arguments[parameter->getFunctionScopeIndex()] : nullptr;
}

std::optional<Accessor> accessorAt(const Stmt &node, const Variables &scope,
                                   const Accessor *caller) {
  const FunctionDecl *callee = calleeOf(&node) ? calleeOf(&node)->getDefinition() : nullptr;
  const auto *body = callee ? dyn_cast_or_null<CompoundStmt>(callee->getBody()) : nullptr;
  const auto *result =
      body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (!result || !result->getRetValue() || isInLibrary(*callee) || callee->isVariadic() ||
      (method && (method->isVirtual() || !method->isImplicitObjectMemberFunction() ||
                  method->getParent()->isLambda())) ||
      result->getRetValue()->HasSideEffects(scope.ast, /*IncludePossibleEffects=*/false) ||
      !llvm::all_of(callee->parameters(),
                    [](const ParmVarDecl *p) { return p->getType()->isIntegerType(); }) ||
      !isSameInEveryBuild(*callee, scope))
    return std::nullopt;
  for (const Accessor *outer = caller; outer; outer = outer->caller)
    if (&outer->scope->function == callee)
      return std::nullopt;
  const auto &call = cast<CallExpr>(node);
  Accessor found{.call = &call,
                 .returned = result->getRetValue(),
                 .arguments = {call.getArgs(), call.getNumArgs()},
                 .scope = &scope.program.variablesOf(*callee),
                 .caller = caller};
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call))
    found.object = member->getImplicitObjectArgument();
  else if (method)
    found.object = found.arguments.consume_front();
  // Another build may give the object another class, with other accessors.
  const bool mayDiffer = found.object && !scope.function.isTemplateInstantiation() && !caller &&
                         !configurableTypesOf(found.object, scope).empty();
  return mayDiffer ? std::nullopt : std::optional(found);
}

} // namespace lanelint::ast
