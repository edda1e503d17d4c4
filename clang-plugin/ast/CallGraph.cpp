#include "clang-plugin/ast/CallGraph.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace lanelint::ast {

using namespace clang;

namespace {

using Callees = SmallVector<const FunctionDecl *>;

/// With those of its bases and members, which no statement names.
void addDestructors(QualType type, Callees &callees) {
  const CXXRecordDecl *record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->isInvalidDecl() || record->isDependentType() ||
      record->hasTrivialDestructor())
    return;
  callees.push_back(record->getDestructor());
  for (const CXXBaseSpecifier &base : record->bases())
    addDestructors(base.getType(), callees);
  for (const FieldDecl *field : record->fields())
    addDestructors(field->getType(), callees);
}

/// The function or the global variable that a node names.
const NamedDecl *namedBy(const Stmt &node) {
  const ValueDecl *named = declarationNamedBy(node);
  const auto *variable = dyn_cast_or_null<VarDecl>(named);
  return isa_and_nonnull<FunctionDecl>(named) || (variable && variable->isFileVarDecl()) ? named
                                                                                         : nullptr;
}

} // namespace

Callees calleesOf(const Stmt &node) {
  Callees callees{calleeOf(&node)};
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&node)) {
    callees.push_back(construction->getConstructor());
    addDestructors(construction->getType(), callees);
  } else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(&node)) {
    callees.push_back(inherited->getConstructor());
  } else if (const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(&node)) {
    addDestructors(temporary->getType(), callees);
  } else if (const auto *made = dyn_cast<CXXNewExpr>(&node)) {
    callees.push_back(made->getOperatorNew());
  } else if (const auto *deleted = dyn_cast<CXXDeleteExpr>(&node)) {
    callees.push_back(deleted->getOperatorDelete());
    addDestructors(deleted->getDestroyedType(), callees);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(&node)) {
    for (const Decl *declared : declarations->decls()) {
      if (const auto *variable = dyn_cast<VarDecl>(declared))
        addDestructors(variable->getType(), callees);
      if (const auto *cleanup = declared->getAttr<CleanupAttr>())
        callees.push_back(cleanup->getFunctionDecl());
    }
  }
  llvm::erase(callees, nullptr);
  return callees;
}

const Expr *defaultOf(const Stmt &node) {
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&node))
    return argument->getExpr();
  if (const auto *list = dyn_cast<InitListExpr>(&node))
    return list->getArrayFiller();
  const auto *initializer = dyn_cast<CXXDefaultInitExpr>(&node);
  return initializer ? initializer->getExpr() : nullptr;
}

SmallVector<const Stmt *> codeOf(const FunctionDecl &function) {
  SmallVector<const Stmt *> code;
  if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(function.getDefinition()))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      code.push_back(initializer->getInit());
  code.push_back(function.getBody());
  return code;
}

CallGraph::CallGraph(ASTContext &ast) : functions_(userFunctions(ast)) {
  for (const FunctionDecl *function : functions_)
    for (const Stmt *code : codeOf(*function))
      add(code, *function);
}

void CallGraph::add(const Stmt *code, const FunctionDecl &user) {
  if (!code)
    return;
  const auto note = [&](Reference::Kind kind, const NamedDecl *used) {
    const Reference reference{kind, code, &user, used};
    from_[user.getCanonicalDecl()].push_back(reference);
    if (used && !user.isDependentContext())
      to_[used->getCanonicalDecl()].push_back(reference);
  };
  for (const FunctionDecl *callee : calleesOf(*code))
    note(Reference::Kind::Call, callee);
  if (const NamedDecl *named = namedBy(*code); named || isa<OverloadExpr>(code))
    note(Reference::Kind::Name, named);
  add(defaultOf(*code), user);
  const auto *lambda = dyn_cast<LambdaExpr>(code);
  for (const Stmt *child : partsOf(*code))
    if (!lambda || child != lambda->getBody())
      add(child, user);
  if (!lambda)
    return;
  note(Reference::Kind::Lambda, lambda->getCallOperator());
  if (const FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
    for (const FunctionDecl *instance : generic->specializations())
      note(Reference::Kind::Lambda, instance);
}

ArrayRef<Reference> CallGraph::referencesIn(const FunctionDecl &user) const {
  const auto found = from_.find(user.getCanonicalDecl());
  return found != from_.end() ? ArrayRef(found->second) : ArrayRef<Reference>();
}

ArrayRef<Reference> CallGraph::referencesTo(const Decl &used) const {
  const auto found = to_.find(used.getCanonicalDecl());
  return found != to_.end() ? ArrayRef(found->second) : ArrayRef<Reference>();
}

std::vector<Reference> CallGraph::callsOf(const FunctionDecl &callee) const {
  std::vector<Reference> calls;
  llvm::copy_if(referencesTo(callee), std::back_inserter(calls),
                [](const Reference &each) { return each.kind == Reference::Kind::Call; });
  return calls;
}

CallGraph::Functions CallGraph::withCallees(Functions functions) const {
  for (size_t next = 0; next < functions.size(); ++next)
    for (const Reference &reference : referencesIn(*functions[next]))
      if (reference.kind != Reference::Kind::Name)
        if (const FunctionDecl *callee = cast<FunctionDecl>(reference.used)->getDefinition();
            callee && callee->getBody() && !isInLibrary(*callee))
          functions.insert(callee);
  return functions;
}

CallGraph::Functions CallGraph::withCallers(Functions functions) const {
  for (size_t next = 0; next < functions.size(); ++next)
    for (const Reference &reference : referencesTo(*functions[next]))
      if (reference.kind != Reference::Kind::Name)
        functions.insert(reference.user);
  return functions;
}

} // namespace lanelint::ast
