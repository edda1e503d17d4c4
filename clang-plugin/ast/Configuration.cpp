#include "clang-plugin/ast/Configuration.h"

#include "clang-plugin/ast/Matchers.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>

namespace lanelint::ast {

using namespace clang;

namespace {

/// Whether a constant, or the result of a `constexpr` function, may be another elsewhere.
bool isConfigurableConstant(const ValueDecl &named, const Variables &scope) {
  const Preprocessing &preprocessing = scope.program.preprocessing;
  const auto *variable = dyn_cast<VarDecl>(&named);
  const auto *function = dyn_cast<FunctionDecl>(&named);
  SmallVector<const Stmt *> code;
  const auto *list = dyn_cast<EnumDecl>(named.getDeclContext());
  if (variable && variable->getType().isConstQualified() && variable->getAnyInitializer())
    code.push_back(variable->getAnyInitializer());
  else if (function && function->isConstexpr() && function->hasBody())
    code.push_back(function->getBody());
  else if (!list)
    return false;
  else
    for (const EnumConstantDecl *constant : list->enumerators())
      code.push_back(constant->getInitExpr());
  const Decl &whole = list ? *static_cast<const Decl *>(list) : named;
  const bool isLibrarys = scope.ast.getSourceManager().isInSystemHeader(named.getLocation());
  return isConfigurable(named, scope) ||
         isa<ClassTemplateSpecializationDecl>(whole.getDeclContext()) ||
         isa<VarTemplateSpecializationDecl>(named) ||
         (function && function->isTemplateInstantiation()) ||
         (!isLibrarys &&
          (preprocessing.hasConfigurableText(whole.getSourceRange(), scope.start) ||
           llvm::any_of(code, [&](const Stmt *part) { return !settingsOf(part, scope).empty(); })));
}

/// Such as "N" or "sizeof(T)"; empty if the node is no setting by itself.
std::string settingAt(const Expr &node, const Variables &scope) {
  if (const auto *argument = dyn_cast<SubstNonTypeTemplateParmExpr>(&node))
    return "<" + argument->getParameter()->getNameAsString() + ">";
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(&node);
  if (isa<SizeOfPackExpr, TypeTraitExpr, OffsetOfExpr>(node) ||
      (size &&
       (!size->isArgumentType() || !isa<BuiltinType>(size->getArgumentType()) ||
        scope.program.preprocessing.hasConfigurableText(size->getSourceRange(), scope.start))))
    return spelling(node, scope.ast);
  return isa<ImplicitCastExpr>(node)
             ? ""
             : scope.program.preprocessing.configurableMacroAt(node.getExprLoc(), scope.start)
                   .str();
}

/// Whether code that is compiled out may overload or specialize it.
bool mayBeOverloaded(const FunctionDecl &function, const Variables &scope) {
  const StringRef name = function.getIdentifier() ? function.getName() : "operator";
  return scope.ast.getLangOpts().CPlusPlus && &function != &scope.function &&
         (function.getIdentifier() || function.isOverloadedOperator()) &&
         llvm::any_of(std::array{scope.start, function.getLocation()}, [&](SourceLocation from) {
           return scope.program.preprocessing.isInConditional(name, from);
         });
}

} // namespace

bool isSetting(const Expr &node, const Variables &scope) { return !settingAt(node, scope).empty(); }

std::string settingsOf(const Stmt *expression, const Variables &scope) {
  std::string names;
  anyWithin(expression, [&](const Stmt &node) {
    if (isa<Expr>(node))
      names += settingAt(cast<Expr>(node), scope);
    const ValueDecl *named = declarationNamedBy(node);
    if (named && scope.configurableConstants.try_emplace(named, true).second)
      scope.configurableConstants[named] = isConfigurableConstant(*named, scope);
    if (named && scope.configurableConstants[named])
      names += " " + spelling(cast<Expr>(node), scope.ast);
    return false;
  });
  return names;
}

bool isConfigurable(const ValueDecl &declaration, const Variables &scope) {
  return !configurableTypeOf(declaration, scope).empty() ||
         scope.program.preprocessing.isConfigurable(declaration.getLocation(), scope.start);
}

bool isSameInEveryBuild(const FunctionDecl &function, const Variables &scope) {
  const Stmt *body = function.getBody();
  const Preprocessing &preprocessing = scope.program.preprocessing;
  if (!body || function.isWeak())
    return false;
  // An instantiation lacks the branch of an `if constexpr` that it does not take.
  return isInLibrary(function) || function.isDefaulted() ||
         (!preprocessing.isConfigurable(body->getBeginLoc(), scope.start) &&
          !mayBeOverloaded(function, scope) &&
          preprocessing.isSameInEveryBuild(function.getDefinition()->getSourceRange(),
                                           scope.start) &&
          llvm::none_of(allOf<IfStmt>(body), std::mem_fn(&IfStmt::isConstexpr)));
}

bool usesConfigurableClass(const Stmt *code, const Variables &scope) {
  using namespace shapes;
  static const auto kAlias = typeLoc(loc(typedefType())).bind("alias");
  static const StatementMatcher kClass = stmt(eachOf(
      expr(hasType(hasCanonicalType(recordType(hasDeclaration(recordDecl().bind("class")))))),
      forEach(kAlias), forEach(varDecl(forEachDescendant(kAlias))),
      declRefExpr(forEachDescendant(kAlias))));
  const Preprocessing &preprocessing = scope.program.preprocessing;
  const auto isOwn = [&](const Decl &declared) {
    return declared.getLocation().isValid() &&
           !scope.ast.getSourceManager().isInSystemHeader(declared.getLocation());
  };
  return llvm::any_of(Match::all(kClass, code, scope.ast), [&](const Match &found) {
    if (const auto *record = found.get<RecordDecl>("class"))
      return isOwn(*record) &&
             (preprocessing.isConfigurable(record->getLocation(), scope.start) ||
              !preprocessing.isSameInEveryBuild(record->getSourceRange(), scope.start));
    const TypedefNameDecl &alias =
        *found.get<TypeLoc>("alias")->getType()->getAs<TypedefType>()->getDecl();
    return isOwn(alias) && alias.getUnderlyingType()->isRecordType() &&
           preprocessing.isConfigurable(alias.getLocation(), scope.start);
  });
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

namespace {

bool isOpenInstance(const FunctionDecl &function, const Program &program) {
  const SourceManager &sources = program.ast.getSourceManager();
  const SourceLocation from = sources.getExpansionLoc(function.getBody()->getBeginLoc());
  bool isInstance = false;
  bool isHidden = !sources.isWrittenInMainFile(from);
  for (const DeclContext *scope = &function; !scope->isFileContext(); scope = scope->getParent()) {
    const auto *outer = dyn_cast<FunctionDecl>(scope);
    isInstance |= outer && outer->isTemplateInstantiation();
    if (const auto *named = dyn_cast<NamedDecl>(scope); named && named->getIdentifier())
      isHidden |= llvm::any_of(
          program.preprocessing.placesOf(named->getName(), sources.getMainFileID()),
          [&](SourceLocation place) { return program.preprocessing.isConfigurable(place, from); });
  }
  return isInstance && isHidden;
}

/// The places of the variables and members that have the same name as something else.
void addNamesakes(const NamedDecl &global, const Program &program,
                  std::set<SourceLocation> &places) {
  const auto add = [&](const Decl *named, SourceLocation place) {
    if (isa_and_nonnull<VarDecl, FieldDecl>(named) && named != &global &&
        cast<NamedDecl>(named)->getDeclName() == global.getDeclName())
      places.insert(program.ast.getSourceManager().getSpellingLoc(place));
  };
  for (const FunctionDecl *function : program.calls.functions()) {
    for (const Decl *local : function->decls())
      add(local, local->getLocation());
    for (const ParmVarDecl *parameter : function->parameters())
      add(parameter, parameter->getLocation());
    anyWithin(function->getBody(), [&](const Stmt &node) {
      add(declarationNamedBy(node),
          isa<Expr>(node) ? cast<Expr>(node).getExprLoc() : SourceLocation());
      return false;
    });
  }
}

} // namespace

bool hasUnseenInstances(const FunctionDecl &function, const Program &program) {
  // A template that calls it hands on its own arguments.
  CallGraph::Functions own;
  own.insert(&function);
  return (function.isTemplateInstantiation() || isLambdaCallOperator(&function)) &&
         llvm::any_of(program.calls.withCallers(std::move(own)),
                      [&](const FunctionDecl *each) { return isOpenInstance(*each, program); });
}

bool hasHiddenUses(const NamedDecl &global, ArrayRef<SourceLocation> seen, const Program &program) {
  const SourceManager &sources = program.ast.getSourceManager();
  std::set<SourceLocation> known;
  for (const SourceLocation use : seen)
    known.insert(sources.getSpellingLoc(use));
  for (const Decl *declaration : global.redecls())
    known.insert(sources.getSpellingLoc(declaration->getLocation()));
  addNamesakes(global, program, known);
  const FileID own = sources.getFileID(sources.getExpansionLoc(global.getLocation()));
  return llvm::any_of(std::set{own, sources.getMainFileID()}, [&](FileID file) {
    return program.preprocessing.mayHideNames(file, global.getLocation()) ||
           llvm::any_of(program.preprocessing.placesOf(global.getName(), file),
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
