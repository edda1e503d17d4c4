#include "clang-plugin/ast/Names.h"

#include "core/Text.h"

namespace lanelint::ast {

using namespace clang;

namespace {

bool isTaken(const std::string &name, const Variables &scope) {
  const IdentifierInfo &identifier = scope.ast.Idents.get(name);
  if (scope.hasName(name) || identifier.hadMacroDefinition() ||
      scope.program.preprocessing.isInConditional(identifier.getName(), scope.start) ||
      identifier.isKeyword(scope.ast.getLangOpts()))
    return true;
  for (const DeclContext *outer = scope.function.getParent(); outer; outer = outer->getParent())
    if ((outer->isFileContext() || outer->isRecord()) && !outer->lookup(&identifier).empty())
      return true;
  return false;
}

} // namespace

std::string freshName(StringRef wanted, const Variables &scope,
                      const std::set<std::string> &taken) {
  std::string name = wanted.str();
  for (unsigned number = 2; taken.contains(name) || isTaken(name, scope); ++number)
    name = text("{0}{1}", wanted, number);
  return name;
}

bool hasUniqueNames(const Stmt *statement, const Variables &scope) {
  std::vector<const ValueDecl *> all;
  anyWithin(statement, [&](const Stmt &node) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&node))
      all.push_back(name->getDecl());
    else if (const auto *member = dyn_cast<MemberExpr>(&node); member && member->isImplicitAccess())
      all.push_back(member->getMemberDecl());
    else if (const auto *declarations = dyn_cast<DeclStmt>(&node))
      for (const Decl *declared : declarations->decls())
        all.push_back(dyn_cast<ValueDecl>(declared));
    return false;
  });
  llvm::erase(all, nullptr);
  const auto innerScopeOf = [&](const ValueDecl *named) {
    const auto *variable = dyn_cast<VarDecl>(named);
    return scope.isDeclaredIn(variable, statement) ? scope.scopeOf(variable) : nullptr;
  };
  return llvm::none_of(all, [&](const ValueDecl *inner) {
    const Stmt *own = innerScopeOf(inner);
    return own && llvm::any_of(all, [&](const ValueDecl *other) {
             return other != inner && other->getDeclName() == inner->getDeclName() &&
                    (!innerScopeOf(other) || scope.isWithin(own, innerScopeOf(other)));
           });
  });
}

bool bindsAlikeInEveryBuild(const Stmt *statement, const Variables &scope) {
  const Preprocessing &preprocessing = scope.program.preprocessing;
  const SourceManager &sources = scope.ast.getSourceManager();
  const std::vector<Word> signature =
      preprocessing.wordsOf({scope.function.getLocation(), scope.start});
  const auto mayBeHidden = [&](const ValueDecl &named) {
    const auto declaresIt = [&](const Word &word) {
      return word.text == named.getName() && word.subscripts == 0 &&
             (word.spelled != word.used || preprocessing.isConfigurable(word.used, scope.start));
    };
    return scope.hasHiddenName(named.getName()) || llvm::any_of(signature, declaresIt);
  };
  const auto mayMove = [&](const FieldDecl &field) {
    const RecordDecl &record = *field.getParent();
    return preprocessing.isConfigurable(field.getLocation(), scope.start) ||
           preprocessing.isConfigurable(record.getBeginLoc(), scope.start) ||
           (preprocessing.hasConfigurableText(record.getSourceRange(), scope.start) &&
            llvm::is_contained(llvm::map_range(preprocessing.wordsOf(record.getSourceRange()),
                                               std::mem_fn(&Word::text)),
                               "union"));
  };
  return !anyWithin(statement, [&](const Stmt &node) {
    const ValueDecl *named = declarationNamedBy(node);
    if (!named || named->getLocation().isInvalid() ||
        sources.isInSystemHeader(named->getLocation()))
      return false;
    if (const auto *field = dyn_cast<FieldDecl>(named); field && mayMove(*field))
      return true;
    return named->getIdentifier() && mayBeHidden(*named);
  });
}

} // namespace lanelint::ast
