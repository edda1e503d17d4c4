#include "clang-plugin/ast/Types.h"

#include "clang-plugin/ast/Configuration.h"

#include <clang/AST/DeclTemplate.h>

namespace lanelint::ast {

using namespace clang;

namespace {

/// Without the arrays, pointers and qualifiers around it.
TypeLoc innermost(TypeLoc type) {
  while (const TypeLoc next = type.getNextTypeLoc())
    type = next;
  return type;
}

/// Whether a conditional `using` may be what brings a name from a namespace into sight.
bool mayComeFromElsewhere(const NamedDecl &named, const Variables &scope) {
  const DeclContext *home = named.getDeclContext()->getRedeclContext();
  return home->isNamespace() && !home->Encloses(&scope.function) &&
         scope.program.preprocessing.isInConditional("using", scope.start);
}

std::string configurablePartOf(const TypeSourceInfo *written, const Variables &scope);

std::string configurableArgumentsOf(TemplateSpecializationTypeLoc instance,
                                    const Variables &scope) {
  std::string names;
  for (unsigned index = 0; index < instance.getNumArgs(); ++index) {
    const TemplateArgumentLoc argument = instance.getArgLoc(index);
    const TemplateArgument::ArgKind kind = argument.getArgument().getKind();
    if (kind == TemplateArgument::Type)
      names += configurablePartOf(argument.getTypeSourceInfo(), scope);
    // The length of a `std::array` leaves its elements as they are.
    else if (kind == TemplateArgument::Expression && !isContainer(instance.getType()))
      names += settingsOf(argument.getSourceExpression(), scope);
  }
  return names;
}

std::string configurablePartOf(const TypeSourceInfo *written, const Variables &scope) {
  if (!written)
    return "";
  const TypeLoc core = innermost(written->getTypeLoc());
  for (const SourceLocation edge : {core.getBeginLoc(), core.getEndLoc()})
    if (const StringRef macro = scope.program.preprocessing.configurableMacroAt(edge, scope.start);
        !macro.empty())
      return macro.str();
  const Type *type = core.getTypePtr();
  if (const auto *given = dyn_cast<SubstTemplateTypeParmType>(type))
    return "<" + given->getReplacedParameter()->getNameAsString() + ">";
  if (const auto *deduced = dyn_cast<DecltypeType>(type))
    return configurableTypesOf(deduced->getUnderlyingExpr(), scope);
  if (const auto *deduced = dyn_cast<TypeOfExprType>(type))
    return configurableTypesOf(deduced->getUnderlyingExpr(), scope);
  if (const auto instance = core.getAs<TemplateSpecializationTypeLoc>())
    return configurableArgumentsOf(instance, scope);
  if (const auto alias = core.getAs<TypedefTypeLoc>()) {
    const TypeLoc outer = alias.getQualifierLoc().getAsTypeLoc();
    if (const auto instance =
            outer ? outer.getAs<TemplateSpecializationTypeLoc>() : TemplateSpecializationTypeLoc())
      if (std::string names = configurableArgumentsOf(instance, scope); !names.empty())
        return names;
    return configurableTypeOf(*alias.getDecl(), scope);
  }
  const auto *used = dyn_cast<UsingType>(type);
  if (used)
    return configurableTypeOf(*used->getDecl(), scope) +
           configurableTypeOf(*used->getDecl()->getTargetDecl(), scope);
  return isa<BuiltinType, TagType, ComplexType, VectorType, AutoType>(type)
             ? ""
             : core.getType().getAsString();
}

std::string findConfigurableType(const NamedDecl &named, const Variables &scope) {
  const Preprocessing &preprocessing = scope.program.preprocessing;
  if (named.getLocation().isInvalid() ||
      scope.ast.getSourceManager().isInSystemHeader(named.getLocation()))
    return "";
  if (preprocessing.isConfigurable(named.getLocation(), scope.start) ||
      (isa<TypedefNameDecl>(named) && mayComeFromElsewhere(named, scope)))
    return named.getNameAsString();
  if (const StringRef macro = preprocessing.macroInDeclaration(named, scope.start); !macro.empty())
    return macro.str();
  if (const auto *alias = dyn_cast<TypedefNameDecl>(&named))
    return configurablePartOf(alias->getTypeSourceInfo(), scope);
  if (const auto *variable = dyn_cast<VarDecl>(&named);
      variable && variable->getType()->getContainedAutoType())
    return configurableTypesOf(variable->getInit(), scope);
  const auto *declared = dyn_cast<DeclaratorDecl>(&named);
  return declared ? configurablePartOf(declared->getTypeSourceInfo(), scope) : "";
}

/// Where a declaration spells the type of an expression; null if none does.
TypeLoc typeLocOf(const Expr *expression) {
  expression = bare(expression);
  if (const auto *declared = dyn_cast_or_null<DeclaratorDecl>(declarationNamedBy(*expression)))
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

/// Whether the nearest declaration of its name, seen from `place`, is this one.
bool isFoundFrom(const NamedDecl &named, const DeclContext *place) {
  const auto isNamesake = [&](const Decl *other) {
    return isa<NamedDecl>(other) && cast<NamedDecl>(other)->getDeclName() == named.getDeclName();
  };
  for (; place; place = place->getParent()) {
    SmallVector<const Decl *> found;
    if (place->isFunctionOrMethod())
      llvm::copy_if(place->decls(), std::back_inserter(found), isNamesake);
    else if (!place->isTransparentContext())
      llvm::append_range(found, place->lookup(named.getDeclName()));
    if (!found.empty())
      return llvm::all_of(found,
                          [&](const Decl *each) { return declaresSameEntity(each, &named); });
  }
  return false;
}

} // namespace

std::string configurableTypeOf(const Decl &declaration, const Variables &scope) {
  if (isa<NamedDecl>(declaration) && scope.configurableTypes.try_emplace(&declaration).second)
    scope.configurableTypes[&declaration] =
        findConfigurableType(cast<NamedDecl>(declaration), scope);
  return scope.configurableTypes[&declaration];
}

std::string configurableTypesOf(const Stmt *expression, const Variables &scope) {
  std::set<std::string> names;
  walk(expression, [&](const Stmt &node, ArrayRef<const Stmt *> parents) {
    const auto *element = parents.empty() ? nullptr : dyn_cast<ArraySubscriptExpr>(parents.front());
    if (element && element->getIdx() == &node)
      return false;
    if (const ValueDecl *named = declarationNamedBy(node))
      names.insert(configurableTypeOf(*named, scope));
    else if (const auto *conversion = dyn_cast<ExplicitCastExpr>(&node))
      names.insert(configurablePartOf(conversion->getTypeInfoAsWritten(), scope));
    else if (isa<FloatingLiteral>(node))
      names.insert(settingsOf(&node, scope));
    return !isa<LambdaExpr>(node);
  });
  return llvm::join(names, "");
}

bool haveSameType(const Expr &a, const Expr &b, const Variables &scope) {
  return ASTContext::hasSameUnqualifiedType(a.getType(), b.getType()) &&
         configurableTypesOf(&a, scope) == configurableTypesOf(&b, scope);
}

std::string textOfType(TypeLoc written, const DeclContext &place, const Variables &scope) {
  const auto alias = written.getAs<TypedefTypeLoc>();
  const bool isPlain = written.getAs<BuiltinTypeLoc>() ||
                       (alias && !alias.getQualifierLoc() && isFoundFrom(*alias.getDecl(), &place));
  std::string name = isPlain ? scope.program.source.text(written.getSourceRange()) : "";
  // The words of `unsigned static int` may have others between them.
  const auto isPart = [](StringRef word) {
    return llvm::is_contained({"signed", "unsigned", "char", "short", "int", "long", "double"},
                              word);
  };
  return !StringRef(name).contains(' ') || llvm::all_of(llvm::split(name, ' '), isPart) ? name : "";
}

std::string writtenTypeOf(const Expr &expression, const Variables &scope) {
  const TypeLoc whole = typeLocOf(&expression);
  if (!whole)
    return "";
  const TypeLoc core = innermost(whole);
  const QualType type = bare(&expression)->getType();
  const QualType pointee = type->getPointeeType();
  std::string name = textOfType(core, scope.function, scope);
  // A macro that is empty in this build is no part of the text.
  if (const std::string varying = configurableTypesOf(&expression, scope);
      name.empty() || (core.getAs<BuiltinTypeLoc>() && !varying.empty() && varying != name))
    return "";
  if (ASTContext::hasSameUnqualifiedType(core.getType(), type))
    return name;
  return !pointee.isNull() && ASTContext::hasSameUnqualifiedType(core.getType(), pointee)
             ? (pointee.isConstQualified() ? "const " : "") + name + " *"
             : "";
}

} // namespace lanelint::ast
