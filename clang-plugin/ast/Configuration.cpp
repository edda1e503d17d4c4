#include "clang-plugin/ast/Configuration.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr unsigned kDeepestConstant = 8;

const ValueDecl *namedBy(const Stmt &node) {
  if (const auto *name = dyn_cast<DeclRefExpr>(&node))
    return name->getDecl();
  const auto *member = dyn_cast<MemberExpr>(&node);
  return member ? member->getMemberDecl() : nullptr;
}

std::string settingsWithin(const Stmt *expression, const Variables &scope, unsigned depth);

/// Whether a constant, or the result of a `constexpr` function, may be another elsewhere.
bool isConfigurableConstant(const ValueDecl &named, const Variables &scope, unsigned depth) {
  const Preprocessing &preprocessing = scope.program.preprocessing;
  const auto *variable = dyn_cast<VarDecl>(&named);
  const auto *function = dyn_cast<FunctionDecl>(&named);
  SmallVector<const Stmt *> code;
  if (variable && variable->getType().isConstQualified() && variable->getAnyInitializer())
    code.push_back(variable->getAnyInitializer());
  else if (function && function->isConstexpr() && function->hasBody())
    code.push_back(function->getBody());
  else if (!isa<EnumConstantDecl>(named))
    return false;
  const auto *list = dyn_cast<EnumDecl>(named.getDeclContext());
  if (list)
    for (const EnumConstantDecl *constant : list->enumerators())
      code.push_back(constant->getInitExpr());
  const Decl &whole = list ? *static_cast<const Decl *>(list) : named;
  const bool isLibrarys = scope.ast.getSourceManager().isInSystemHeader(named.getLocation());
  return depth > kDeepestConstant || isConfigurable(named, scope) ||
         isa<ClassTemplateSpecializationDecl>(whole.getDeclContext()) ||
         isa<VarTemplateSpecializationDecl>(named) ||
         (function && function->isTemplateInstantiation()) ||
         (!isLibrarys && (preprocessing.hasConfigurableText(whole.getSourceRange(), scope.start) ||
                          llvm::any_of(code, [&](const Stmt *part) {
                            return !settingsWithin(part, scope, depth + 1).empty();
                          })));
}

/// Such as "N" or "sizeof(T)"; empty if the node is no setting by itself.
std::string settingAt(const Expr &node, const Variables &scope) {
  if (const auto *argument = dyn_cast<SubstNonTypeTemplateParmExpr>(&node))
    return "<" + argument->getParameter()->getNameAsString() + ">";
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(&node);
  if (isa<SizeOfPackExpr, TypeTraitExpr, OffsetOfExpr>(node) ||
      (size &&
       !(size->isArgumentType() && isa<BuiltinType>(size->getArgumentType()) &&
         !scope.program.preprocessing.hasConfigurableText(size->getSourceRange(), scope.start))))
    return spelling(node, scope.ast);
  return isa<ImplicitCastExpr>(node)
             ? ""
             : scope.program.preprocessing.configurableMacroAt(node.getExprLoc(), scope.start)
                   .str();
}

std::string settingsWithin(const Stmt *expression, const Variables &scope, unsigned depth) {
  std::string names;
  anyWithin(expression, [&](const Stmt &node) {
    if (isa<Expr>(node))
      names += settingAt(cast<Expr>(node), scope);
    if (const ValueDecl *named = namedBy(node);
        named && isConfigurableConstant(*named, scope, depth))
      names += " " + spelling(cast<Expr>(node), scope.ast);
    return false;
  });
  return names;
}

/// Without the arrays, pointers and qualifiers around it.
TypeLoc innermost(TypeLoc type) {
  while (const TypeLoc next = type.getNextTypeLoc())
    type = next;
  return type;
}

std::string configurablePartOf(const TypeSourceInfo *written, const Variables &scope) {
  if (!written)
    return "";
  const Preprocessing &preprocessing = scope.program.preprocessing;
  const TypeLoc core = innermost(written->getTypeLoc());
  for (const SourceLocation edge : {core.getBeginLoc(), core.getEndLoc()})
    if (const StringRef macro = preprocessing.configurableMacroAt(edge, scope.start);
        !macro.empty())
      return macro.str();
  const Type *type = core.getTypePtr();
  if (const auto *given = dyn_cast<SubstTemplateTypeParmType>(type))
    return "<" + given->getReplacedParameter()->getNameAsString() + ">";
  if (const auto *deduced = dyn_cast<DecltypeType>(type))
    return configurableTypesOf(deduced->getUnderlyingExpr(), scope);
  if (const auto container = core.getAs<TemplateSpecializationTypeLoc>();
      container && container.getNumArgs() > 0 &&
      container.getArgLoc(0).getArgument().getKind() == TemplateArgument::Type)
    return configurablePartOf(container.getArgLoc(0).getTypeSourceInfo(), scope);
  const auto *alias = dyn_cast<TypedefType>(type);
  if (!alias || scope.ast.getSourceManager().isInSystemHeader(alias->getDecl()->getLocation()))
    return "";
  return preprocessing.isConfigurable(alias->getDecl()->getLocation(), scope.start)
             ? alias->getDecl()->getNameAsString()
             : configurablePartOf(alias->getDecl()->getTypeSourceInfo(), scope);
}

/// Where a declaration spells the type of an expression; null if none does.
TypeLoc typeLocOf(const Expr *expression) {
  expression = bare(expression);
  if (const auto *declared = dyn_cast_or_null<DeclaratorDecl>(namedBy(*expression)))
    return declared->getTypeSourceInfo() ? declared->getTypeSourceInfo()->getTypeLoc() : TypeLoc();
  if (const auto *conversion = dyn_cast<ExplicitCastExpr>(expression))
    return conversion->getTypeInfoAsWritten()->getTypeLoc();
  // An element, or the result of an operator, has the type that one of its operands is made of.
  for (const Stmt *child : expression->children())
    if (const TypeLoc part =
            isa_and_nonnull<Expr>(child) ? typeLocOf(cast<Expr>(child)) : TypeLoc();
        part &&
        ASTContext::hasSameUnqualifiedType(innermost(part).getType(), expression->getType()))
      return innermost(part);
  return {};
}

} // namespace

bool isSetting(const Expr &node, const Variables &scope) { return !settingAt(node, scope).empty(); }

std::string settingsOf(const Stmt *expression, const Variables &scope) {
  return settingsWithin(expression, scope, 0);
}

std::string configurableTypeOf(const ValueDecl &declaration, const Variables &scope) {
  const auto *declared = dyn_cast<DeclaratorDecl>(&declaration);
  if (!declared || scope.ast.getSourceManager().isInSystemHeader(declared->getLocation()))
    return "";
  if (scope.program.preprocessing.isConfigurable(declared->getLocation(), scope.start))
    return declared->getNameAsString();
  const auto *variable = dyn_cast<VarDecl>(declared);
  return variable && variable->getType()->getContainedAutoType()
             ? configurableTypesOf(variable->getInit(), scope)
             : configurablePartOf(declared->getTypeSourceInfo(), scope);
}

std::string configurableTypesOf(const Stmt *expression, const Variables &scope) {
  std::set<std::string> names;
  walk(expression, [&](const Stmt &node, ArrayRef<const Stmt *> parents) {
    const auto *element = parents.empty() ? nullptr : dyn_cast<ArraySubscriptExpr>(parents.front());
    if (element && element->getIdx() == &node)
      return false;
    if (const ValueDecl *named = namedBy(node))
      names.insert(configurableTypeOf(*named, scope));
    else if (const auto *conversion = dyn_cast<ExplicitCastExpr>(&node))
      names.insert(configurablePartOf(conversion->getTypeInfoAsWritten(), scope));
    return !isa<LambdaExpr>(node);
  });
  return llvm::join(names, "");
}

bool isConfigurable(const ValueDecl &declaration, const Variables &scope) {
  return !configurableTypeOf(declaration, scope).empty() ||
         scope.program.preprocessing.isConfigurable(declaration.getLocation(), scope.start);
}

bool isSame(const Expr &a, const Expr &b, const Variables &scope) {
  const Expr *left = unconverted(&a, scope.ast);
  const Expr *right = unconverted(&b, scope.ast);
  llvm::FoldingSetNodeID leftShape;
  llvm::FoldingSetNodeID rightShape;
  left->Profile(leftShape, scope.ast, /*Canonical=*/true);
  right->Profile(rightShape, scope.ast, /*Canonical=*/true);
  // A profile leaves out the type that an implicit conversion gives.
  return leftShape == rightShape &&
         ASTContext::hasSameUnqualifiedType(left->getType(), right->getType()) &&
         settingsOf(left, scope) == settingsOf(right, scope);
}

bool haveSameType(const Expr &a, const Expr &b, const Variables &scope) {
  return ASTContext::hasSameUnqualifiedType(a.getType(), b.getType()) &&
         configurableTypesOf(&a, scope) == configurableTypesOf(&b, scope);
}

std::string writtenTypeOf(const Expr &expression, const Variables &scope) {
  const TypeLoc whole = typeLocOf(&expression);
  if (!whole)
    return "";
  const TypeLoc core = innermost(whole);
  const QualType type = bare(&expression)->getType();
  const QualType pointee = type->getPointeeType();
  const std::string name = scope.program.source.text(core.getSourceRange());
  if (name.empty() || core.getType()->getContainedAutoType() || StringRef(name).contains('{'))
    return "";
  if (ASTContext::hasSameUnqualifiedType(core.getType(), type))
    return name;
  return !pointee.isNull() && ASTContext::hasSameUnqualifiedType(core.getType(), pointee)
             ? (pointee.isConstQualified() ? "const " : "") + name + " *"
             : "";
}

bool hasUnseenInstances(const FunctionDecl &function, const Program &program) {
  const SourceManager &sources = program.ast.getSourceManager();
  const SourceLocation place = sources.getExpansionLoc(function.getBody()->getBeginLoc());
  bool isInstance = false;
  bool isHidden = !sources.isWrittenInMainFile(place);
  for (const DeclContext *scope = &function; !scope->isFileContext(); scope = scope->getParent()) {
    const auto *outer = dyn_cast<FunctionDecl>(scope);
    isInstance |= outer && outer->isTemplateInstantiation();
    if (const auto *named = dyn_cast<NamedDecl>(scope); named && named->getIdentifier())
      isHidden |= llvm::any_of(
          program.preprocessing.placesOf(named->getName(), sources.getMainFileID()),
          [&](SourceLocation use) { return program.preprocessing.isConfigurable(use, place); });
  }
  return isInstance && isHidden;
}

bool hasHiddenUses(const NamedDecl &global, ArrayRef<SourceLocation> seen, const Program &program) {
  const SourceManager &sources = program.ast.getSourceManager();
  std::set<SourceLocation> known;
  for (const SourceLocation use : seen)
    known.insert(sources.getSpellingLoc(use));
  for (const Decl *declaration : global.redecls())
    known.insert(sources.getSpellingLoc(declaration->getLocation()));
  const FileID own = sources.getFileID(sources.getExpansionLoc(global.getLocation()));
  return llvm::any_of(std::set{own, sources.getMainFileID()}, [&](FileID file) {
    return llvm::any_of(program.preprocessing.placesOf(global.getName(), file),
                        [&](SourceLocation place) { return !known.contains(place); });
  });
}

bool isVisibleElsewhere(const FunctionDecl &function) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  // Another file needs a template's text, or an explicit instantiation to link with.
  return (function.isExternallyVisible() &&
          function.getTemplateSpecializationKind() != TSK_ImplicitInstantiation) ||
         llvm::any_of(function.redecls(), [&](const FunctionDecl *declared) {
           return !sources.isWrittenInMainFile(sources.getExpansionLoc(declared->getLocation()));
         });
}

} // namespace lanelint::ast
