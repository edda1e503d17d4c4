#include "clang-plugin/ast/Variables.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/ast/Threads.h"

#include <clang/AST/Attr.h>

namespace lanelint::ast {

using namespace clang;

Variables::Variables(const FunctionDecl &owner, const Program &whole)
    : function(owner), program(whole), ast(whole.ast), start(owner.getBody()->getBeginLoc()),
      parents_(owner.getBody()) {
  const SourceManager &sources = ast.getSourceManager();
  std::set<SourceLocation> seen;
  for (const Stmt *code : codeOf(function))
    for (const Match &found : Match::all(shapes::declRefExpr().bind("name"), code, ast)) {
      const auto *name = found.get<DeclRefExpr>("name");
      seen.insert(sources.getSpellingLoc(name->getLocation()));
      if (const VarDecl *variable = variableOf(name);
          variable && !llvm::is_contained(uses_[variable], name))
        uses_[variable].push_back(name);
    }
  anyWithin(function.getBody(), [&](const Stmt &node) {
    jumps |= isa<LabelStmt, SwitchCase>(node);
    if (const auto *member = dyn_cast<MemberExpr>(&node))
      seen.insert(sources.getSpellingLoc(member->getMemberLoc()));
    if (const auto *declaration = dyn_cast<DeclStmt>(&node))
      for (const Decl *declared : declaration->decls()) {
        seen.insert(sources.getSpellingLoc(declared->getLocation()));
        if (const auto *variable = dyn_cast<VarDecl>(declared))
          declarations_[variable] = declaration;
        else if (const auto *record = dyn_cast<RecordDecl>(declared))
          for (const FieldDecl *field : record->fields())
            seen.insert(sources.getSpellingLoc(field->getLocation()));
      }
    return false;
  });
  for (const Word &word : program.preprocessing.wordsOf(function.getBody()->getSourceRange())) {
    names_.insert(word.text);
    if (!word.isMember && !word.isInSharingClause && !seen.contains(word.spelled))
      hidden_.emplace(word.text, word);
  }
  for (const ParmVarDecl *parameter : function.parameters())
    names_.insert(parameter->getName());
  jumps |=
      hasName("goto") || program.preprocessing.hidesBlocks(function.getBody()->getSourceRange());
}

bool Variables::isWithin(const Stmt *node, const Stmt *outer) const {
  while (node && node != outer)
    node = parentOf(node);
  return node != nullptr;
}

std::vector<const Expr *> Variables::usesIn(const VarDecl *variable, const Stmt *outer) const {
  std::vector<const Expr *> found;
  if (const auto entry = uses_.find(variable); entry != uses_.end())
    llvm::copy_if(entry->second, std::back_inserter(found),
                  [&](const Expr *use) { return !outer || isWithin(use, outer); });
  return found;
}

std::vector<Word> Variables::hiddenUsesOf(const VarDecl *variable) const {
  const SourceManager &sources = ast.getSourceManager();
  const Stmt *scope = scopeOf(variable);
  std::vector<Word> found;
  // An `#include` may name anything. A branch that is compiled out may also declare the variable
  // differently, ahead of this declaration.
  for (const StringRef name : {variable->getName(), StringRef("include")})
    for (const Word &word : llvm::make_second_range(llvm::make_range(hidden_.equal_range(name))))
      if (!scope || sources.isPointWithin(word.used, sources.getExpansionLoc(scope->getBeginLoc()),
                                          sources.getExpansionRange(scope->getEndLoc()).getEnd()))
        found.push_back(word);
  return found;
}

bool Variables::hasName(StringRef name) const { return names_.contains(name); }

bool Variables::hasHiddenName(StringRef name) const {
  return llvm::any_of(llvm::make_second_range(llvm::make_range(hidden_.equal_range(name))),
                      [](const Word &word) { return word.subscripts == 0; });
}

const Expr *Variables::writerOf(const Expr *use) const {
  const Stmt *parent = parents_.getParentIgnoreParens(use);
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(parent))
    return unary->isIncrementDecrementOp() ? unary : nullptr;
  const auto *binary = dyn_cast_or_null<BinaryOperator>(parent);
  return binary && binary->isAssignmentOp() && binary->getLHS()->IgnoreParens() == use ? binary
                                                                                       : nullptr;
}

bool Variables::isWrittenIn(const VarDecl *variable, const Stmt *outer) const {
  return llvm::any_of(usesIn(variable, outer),
                      [&](const Expr *use) { return writerOf(use) || isWrite(use); });
}

bool Variables::isDeclaredIn(const VarDecl *variable, const Stmt *outer) const {
  const auto entry = declarations_.find(variable);
  return entry != declarations_.end() && isWithin(entry->second, outer);
}

const Stmt *Variables::scopeOf(const VarDecl *variable) const {
  const auto entry = declarations_.find(variable);
  const Stmt *scope = entry != declarations_.end() ? parentOf(entry->second) : nullptr;
  while (isa_and_nonnull<LabelStmt, SwitchCase, AttributedStmt>(scope))
    scope = parentOf(scope);
  return scope;
}

bool Variables::escapes(const VarDecl *variable) const {
  // While the answer is open, a function that hands the variable on to itself is taken to keep it.
  const auto [entry, isNew] = escapes_.try_emplace(variable, true);
  if (isNew)
    entry->second = variable->hasAttr<CleanupAttr>() || variable->hasAttr<BlocksAttr>() ||
                    llvm::any_of(usesIn(variable, nullptr),
                                 [&](const Expr *use) { return usageOf(use) == Usage::Escapes; }) ||
                    llvm::any_of(hiddenUsesOf(variable), [&](const Word &word) {
                      return word.subscripts == 0 || !variable->getType()->isPointerType();
                    });
  return entry->second;
}

bool Variables::setsOuterVariable(const Stmt *statement, ArrayRef<const Stmt *> within) const {
  return llvm::any_of(allOf<DeclRefExpr>(statement), [&](const DeclRefExpr *use) {
    const VarDecl *variable = variableOf(use);
    return variable && variable->hasLocalStorage() && usageOf(use) >= Usage::Written &&
           !variable->getType().isConstant(ast) &&
           llvm::none_of(within, [&](const Stmt *own) { return isDeclaredIn(variable, own); });
  });
}

bool Variables::isScalar(const VarDecl *variable) const {
  if (!variable || !variable->hasLocalStorage() || !variable->getType()->isScalarType() ||
      variable->getType().isVolatileQualified())
    return false;
  return variable->getType().isConstQualified() ||
         (variable->getDeclContext() == &function && !escapes(variable));
}

const Expr *Variables::definitionOf(const VarDecl *variable) const {
  const Stmt *scope = scopeOf(variable);
  if (!scope || !variable->getInit() || !isScalar(variable) || isWrittenIn(variable, nullptr) ||
      isConfigurable(*variable, *this))
    return nullptr;
  bool isFixed = true;
  walk(variable->getInit(), [&](const Stmt &node, ArrayRef<const Stmt *>) {
    if (gridValueOf(node) || isa<UnaryExprOrTypeTraitExpr, SubstNonTypeTemplateParmExpr>(node))
      return false;
    if (const auto *name = dyn_cast<DeclRefExpr>(&node)) {
      const VarDecl *used = variableOf(name);
      isFixed &= !used || used->getType()->isArrayType() || name->isNonOdrUse() ||
                 (used != variable && isScalar(used) && !isWrittenIn(used, scope));
    } else if (const auto *unary = dyn_cast<UnaryOperator>(&node)) {
      isFixed &= unary->isArithmeticOp();
    } else if (const auto *call = dyn_cast<CallExpr>(&node)) {
      isFixed &= isPure(*call, *this);
    } else {
      isFixed &= isa<BinaryOperator, CastExpr, ParenExpr, IntegerLiteral>(node);
    }
    return isFixed;
  });
  return isFixed ? variable->getInit() : nullptr;
}

const Expr *Variables::valueBefore(const VarDecl *variable, const Stmt *loop) const {
  const auto *block = dyn_cast_or_null<CompoundStmt>(parentOf(loop));
  const Expr *value = nullptr;
  if (!block || jumps || !isScalar(variable))
    return nullptr;
  for (const Stmt *statement : block->body()) {
    if (statement == loop)
      break;
    if (const BinaryOperator *assignment = assignmentOf(statement);
        assignment && variableOf(assignment->getLHS()) == variable)
      value = usesIn(variable, statement).size() == 1 ? assignment->getRHS() : nullptr;
    else if (isWrittenIn(variable, statement))
      value = nullptr;
    else if (isa<DeclStmt>(statement) && isDeclaredIn(variable, statement))
      value = variable->getInit();
  }
  return value && !program.preprocessing.isConfigurable(value->getBeginLoc(), loop->getBeginLoc())
             ? value
             : nullptr;
}

bool Variables::isDeadAfter(const VarDecl *variable, const Stmt *loop) const {
  if (!variable || isDeclaredIn(variable, loop))
    return true;
  using namespace shapes;
  const StatementMatcher restarts =
      forStmt(hasLoopInit(operation("=", theVariable(variable), expr())));
  const auto isReset = [&](const Stmt *use) {
    for (const Stmt *outer = use; outer && !isWithin(loop, outer); outer = parentOf(outer))
      if (isa<ForStmt>(outer) && Match(restarts, outer, ast) &&
          usesIn(variable, cast<ForStmt>(outer)->getInit()).size() == 1)
        return !jumps;
    return false;
  };
  // An earlier statement of a block around the use sets it, and the loop does not come in between.
  const auto isSetAgain = [&](const Stmt *use) {
    for (const Stmt *part = use; part && !isWithin(loop, part) && !jumps; part = parentOf(part))
      if (const auto *block = dyn_cast_or_null<CompoundStmt>(parentOf(part))) {
        bool isSet = false;
        for (const Stmt *before : ArrayRef(block->body_begin(), llvm::find(block->body(), part))) {
          const BinaryOperator *assignment = assignmentOf(before);
          isSet =
              !isWithin(loop, before) &&
              (isSet ||
               (assignment && variableOf(assignment->getLHS()) == variable &&
                !program.preprocessing.isConfigurable(before->getBeginLoc(), start) &&
                program.preprocessing.isMovable({before->getBeginLoc(), before->getBeginLoc()})));
        }
        if (isSet)
          return true;
      }
    return false;
  };
  return isScalar(variable) && hiddenUsesOf(variable).empty() &&
         llvm::all_of(usesIn(variable, nullptr), [&](const Expr *use) {
           return isWithin(use, loop) || assignmentOf(writerOf(use)) || isReset(use) ||
                  isSetAgain(use);
         });
}

} // namespace lanelint::ast
