#include "clang-plugin/rewrites/Syntax.h"

#include "core/Text.h"

namespace lanelint::syntax {

using namespace clang;

namespace {

using Visit = llvm::function_ref<bool(const Stmt &, ArrayRef<const Stmt *>)>;

void walkBelow(const Stmt *statement, SmallVectorImpl<const Stmt *> &parents, Visit visit) {
  if (!statement || !visit(*statement, parents))
    return;
  parents.insert(parents.begin(), statement);
  // The other children of `threadIdx.x` repeat what was written.
  if (const auto *property = dyn_cast<PseudoObjectExpr>(statement))
    walkBelow(property->getSyntacticForm(), parents, visit);
  else
    for (const Stmt *child : statement->children())
      walkBelow(child, parents, visit);
  parents.erase(parents.begin());
}

} // namespace

void walk(const Stmt *statement, Visit visit) {
  SmallVector<const Stmt *> parents;
  walkBelow(statement, parents, visit);
}

const Expr *bare(const Expr *expression) {
  for (const Expr *last = nullptr; expression && expression != last;) {
    last = expression;
    expression = expression->IgnoreImplicit()->IgnoreParens();
    if (const auto *copy = dyn_cast<CXXConstructExpr>(expression);
        copy && copy->getConstructor()->isCopyOrMoveConstructor())
      expression = copy->getArg(0);
  }
  return expression;
}

const VarDecl *variableOf(const Expr *expression) {
  const auto *use = dyn_cast_or_null<DeclRefExpr>(bare(expression));
  return use ? dyn_cast<VarDecl>(use->getDecl()) : nullptr;
}

bool mentions(const Stmt *statement, const ValueDecl *variable) {
  return anyWithin(statement, [&](const Stmt &part) {
    return isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == variable;
  });
}

bool mayChange(const Stmt *statement, const VarDecl *variable) {
  bool changes = false;
  walk(statement, [&](const Stmt &part, ArrayRef<const Stmt *> parents) {
    if (!isa<DeclRefExpr>(part) || cast<DeclRefExpr>(part).getDecl() != variable)
      return true;
    parents = parents.drop_while(llvm::IsaPred<ParenExpr, MemberExpr>);
    const auto *read = parents.empty() ? nullptr : dyn_cast<ImplicitCastExpr>(parents.front());
    changes |=
        !read || (read->getCastKind() != CK_LValueToRValue && !read->getType().isConstQualified());
    return true;
  });
  return changes && !variable->getType().isConstQualified();
}

std::optional<std::int64_t> constantOf(const Expr *expression, const ASTContext &ast) {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() || !expression->EvaluateAsInt(result, ast))
    return std::nullopt;
  return result.Val.getInt().tryExtValue();
}

std::string freshName(const RewriteContext &context, const std::string &wanted) {
  const SourceManager &sources = context.ast.getSourceManager();
  const auto isTaken = [&](const std::string &name) {
    const IdentifierInfo &identifier = context.ast.Idents.get(name);
    if (identifier.hadMacroDefinition() ||
        !context.ast.getTranslationUnitDecl()->lookup(&identifier).empty())
      return true;
    const StringRef all = sources.getBufferData(sources.getMainFileID());
    for (size_t at = all.find(name); at != StringRef::npos; at = all.find(name, at + 1)) {
      const auto isWord = [&](size_t index) {
        return index < all.size() && (llvm::isAlnum(all[index]) || all[index] == '_');
      };
      if (!isWord(at - 1) && !isWord(at + name.size()))
        return true;
    }
    return llvm::any_of(context.functions, [&](const FunctionDecl *function) {
      return !sources.isInMainFile(function->getLocation()) &&
             llvm::any_of(function->decls(), [&](const Decl *local) {
               return isa<NamedDecl>(local) &&
                      cast<NamedDecl>(local)->getIdentifier() == &identifier;
             });
    });
  };
  std::string name = wanted;
  for (unsigned number = 2; isTaken(name); ++number)
    name = wanted + std::to_string(number);
  return name;
}

std::string operandText(const Expr &expression, const SourceEditor &source) {
  const std::string written = source.text(expression.getSourceRange());
  return !written.empty() && isa<BinaryOperator, ConditionalOperator>(expression.IgnoreImplicit())
             ? "(" + written + ")"
             : written;
}

std::string typeText(QualType type, const ASTContext &ast) {
  PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return type.getUnqualifiedType().getAsString(policy);
}

std::string typeText(QualType type, const FunctionDecl &function) {
  const auto *given = dyn_cast<SubstTemplateTypeParmType>(type.getTypePtr());
  const TemplateTypeParmDecl *parameter = given ? given->getReplacedParameter() : nullptr;
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  if (!pattern || !parameter || !parameter->getIdentifier() || parameter->isImplicit() ||
      !parameter->getDeclContext()->Encloses(pattern))
    return typeText(type, function.getASTContext());
  return parameter->getNameAsString();
}

std::string excerpt(const TextRange &range, ArrayRef<Edit> edits, const SourceEditor &source) {
  std::vector<Edit> inside;
  for (const Edit &edit : edits)
    if (edit.file == range.file && edit.offset >= range.begin &&
        edit.offset + edit.length <= range.end)
      inside.push_back({edit.file, edit.offset - range.begin, edit.length, edit.text});
  llvm::sort(inside);
  const std::string edited = applyEdits(source.text(range), range.file, inside);
  const std::string indent = source.indentOf(range);
  std::string lines;
  for (StringRef rest = edited; !rest.empty();) {
    StringRef line = takeLine(rest);
    line.consume_front(indent);
    lines += line.str() + "\n";
  }
  return lines;
}

std::string onNewLines(StringRef lines, const TextRange &place, const SourceEditor &source) {
  std::string placed;
  while (!lines.empty()) {
    const StringRef line = takeLine(lines);
    placed += source.newline(place) + (line.empty() ? "" : source.indentOf(place)) + line.str();
  }
  return placed;
}

TextRange endOfLine(const TextRange &statement, const SourceEditor &source) {
  StringRef rest = source.contents(statement.file).substr(statement.end);
  const StringRef line = takeLine(rest);
  const bool ends = line.trim().empty() || line.ltrim().starts_with("//");
  return {statement.file, statement.begin,
          statement.end + static_cast<unsigned>(ends ? line.size() : 0)};
}

std::optional<CountedLoop> asCounted(const Stmt *statement) {
  CountedLoop found{dyn_cast_or_null<ForStmt>(statement)};
  if (!found.loop || !found.loop->getCond() || !found.loop->getInc())
    return std::nullopt;
  const Expr *advance = bare(found.loop->getInc());
  if (const auto *unary = dyn_cast<UnaryOperator>(advance); unary && unary->isIncrementOp())
    found.counter = variableOf(unary->getSubExpr());
  if (const auto *binary = dyn_cast<BinaryOperator>(advance);
      binary && binary->getOpcode() == BO_AddAssign) {
    found.counter = variableOf(binary->getLHS());
    found.step = binary->getRHS();
  }
  if (!found.counter || !found.counter->getType()->isIntegerType() ||
      mayChange(found.loop->getBody(), found.counter))
    return std::nullopt;
  const Stmt *first = found.loop->getInit();
  if (const auto *declared = dyn_cast_or_null<DeclStmt>(first);
      declared && declared->isSingleDecl() && declared->getSingleDecl() == found.counter)
    found.start = found.counter->getInit();
  if (const auto *assigned = dyn_cast_or_null<BinaryOperator>(first);
      assigned && assigned->getOpcode() == BO_Assign &&
      variableOf(assigned->getLHS()) == found.counter)
    found.start = assigned->getRHS();
  return first && !found.start ? std::nullopt : std::optional(found);
}

} // namespace lanelint::syntax
