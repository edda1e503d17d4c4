#include "clang-plugin/rewrites/loops/Writer.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Names.h"
#include "clang-plugin/ast/Pragmas.h"
#include "core/Text.h"

#include <llvm/Support/Regex.h>

namespace lanelint::loops {

using namespace clang;

namespace {

/// Stands at the end of the first and of the last line of a marked loop.
constexpr char kBulkMark = '\1';

SourceLocation closingParenthesis(const Stmt *loop) {
  if (const auto *counted = dyn_cast<ForStmt>(loop))
    return counted->getRParenLoc();
  if (const auto *ranged = dyn_cast<CXXForRangeStmt>(loop))
    return ranged->getRParenLoc();
  if (const auto *branch = dyn_cast<IfStmt>(loop))
    return branch->getRParenLoc();
  return isa<WhileStmt>(loop) ? cast<WhileStmt>(loop)->getRParenLoc() : SourceLocation();
}

} // namespace

Writer::Writer(const Nest &nest) : source_(nest.variables.program.source), nest_(nest) {
  const SourceEditor &source = source_;
  const LoopLevel &top = nest.top();
  whole_ = checked(source.rangeOfStatement(*top.loop));
  if (failed_)
    return;
  if (source.text(whole_).ends_with(';'))
    whole_.end = endWithComment(whole_.end, source.contents(whole_.file).size());
  indentStep_ = source.indentStep(whole_);
  const auto function = source.rangeOf(nest.variables.function.getBody()->getSourceRange());
  if (function && !source.text(whole_).contains('\n'))
    indentStep_ = source.indentStep(*function);
  const auto inner = source.rangeOfStatement(*top.body);
  braceOnOwnLine_ = inner && isa<CompoundStmt>(top.body) && source.startsLine(*inner);
  const Stmt *parent = nest.variables.parentOf(top.loop);
  const auto macros =
      nest.variables.program.preprocessing.movableApartFrom(top.loop->getSourceRange());
  assumedMacros_ = macros.value_or(assumedMacros_);
  failed_ = !macros || !isFreeOfPragmas(*top.loop, nest.variables) ||
            !bindsAlikeInEveryBuild(top.loop, nest.variables) ||
            !hasUniqueNames(top.loop, nest.variables) || source.text(whole_).contains(kBulkMark) ||
            source.text(whole_).contains("\\" + source.newline(whole_)) ||
            !isa_and_nonnull<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
                             SwitchCase, LabelStmt>(parent);
}

TextRange Writer::checked(const std::optional<TextRange> &range) {
  failed_ |= !range;
  return range.value_or(whole_);
}

std::string Writer::checked(const std::optional<std::string> &formula) {
  failed_ |= !formula;
  return formula.value_or("");
}

std::string Writer::edited(const TextRange &range, const Changes &changes) {
  std::vector<Edit> edits;
  for (const auto &[node, replacement] : changes) {
    const TextRange part = checked(source_.rangeOf(node->getSourceRange()));
    if (part.begin >= range.begin && part.end <= range.end)
      failed_ |= !mergeEdits(
          edits, Edit{"", part.begin - range.begin, part.end - part.begin, replacement});
  }
  return failed_ ? "" : dedented(applyEdits(source_.text(range), "", edits), range);
}

std::string Writer::dedented(StringRef lines, const TextRange &at) const {
  const std::string indent = source_.indentOf(at);
  std::string all = takeLine(lines).str();
  while (!lines.empty()) {
    StringRef line = takeLine(lines);
    all += '\n';
    all += line.consume_front(indent) ? line : line.ltrim();
  }
  return all;
}

std::string Writer::indented(StringRef code, StringRef by) {
  std::string all;
  while (!code.empty()) {
    const StringRef line = takeLine(code);
    all += line.trim().empty() ? "\n" : (by + line + "\n").str();
  }
  return all;
}

std::string Writer::spell(const Stmt *node, const Changes &changes) {
  return edited(checked(source_.rangeOf(node->getSourceRange())), changes);
}

bool Writer::hasComment(const Stmt *node) {
  const std::string code = spell(node);
  return StringRef(code).contains("//") || StringRef(code).contains("/*");
}

std::string Writer::formula(const Polynomial &value, const VarDecl *like, const Arithmetic &math) {
  return checked(math.spellAs(value, *like, typeOf(like)));
}

std::string Writer::atMost(const Polynomial &low, const Polynomial &high, const Arithmetic &math) {
  return checked(math.spellAtMost(low, high));
}

std::string Writer::number(const Polynomial &value, const Arithmetic &math) {
  const std::optional<Arithmetic::Spelled> spelled = math.spell(value);
  return checked(spelled ? std::optional(spelled->text) : std::nullopt);
}

unsigned Writer::endOfStep(const LoopLevel &level, size_t index) {
  const unsigned end = checked(source_.rangeOfStatement(*level.steps[index])).end;
  return failed_ ? end : endWithComment(end, whole_.end);
}

unsigned Writer::endWithComment(unsigned end, unsigned limit) const {
  StringRef rest = source_.text({whole_.file, end, limit});
  const StringRef line = takeLine(rest).rtrim();
  const StringRef comment = line.ltrim();
  const bool beside = comment.starts_with("//") ||
                      (comment.starts_with("/*") && comment.find("*/") + 2 == comment.size());
  return beside ? end + line.size() : end;
}

std::string Writer::commentsBetween(unsigned begin, unsigned end, const TextRange &at) const {
  const StringRef gap =
      failed_ || begin > end ? "" : source_.text({whole_.file, begin, end}).trim();
  return gap.empty() ? "" : dedented(gap, at) + "\n";
}

std::string Writer::commentsBefore(const LoopLevel &level, size_t index) {
  const TextRange own = checked(source_.rangeOfStatement(*level.steps[index]));
  std::string found;
  const auto *branch = dyn_cast<IfStmt>(level.loop);
  const SourceLocation opening = branch && branch->getElse() == level.body
                                     ? branch->getElseLoc()
                                     : closingParenthesis(level.loop);
  unsigned begin = index > 0 ? endOfStep(level, index - 1) : checked(source_.rangeOf(opening)).end;
  if (index == 0 && isa<CompoundStmt>(level.body)) {
    const TextRange brace = checked(source_.rangeOf(level.body->getBeginLoc()));
    found = commentsBetween(begin, brace.begin, own);
    begin = brace.end;
  }
  // Statements that one macro makes share their text.
  failed_ |= begin > own.begin;
  found += commentsBetween(begin, own.begin, own);
  const StringRef between = StringRef(found).ltrim();
  failed_ |= !between.empty() && !between.starts_with('/');
  return found;
}

std::string Writer::commentsAfter(const LoopLevel &level, size_t index) {
  const TextRange own = checked(source_.rangeOfStatement(*level.steps[index]));
  const unsigned end = endOfStep(level, index);
  if (failed_)
    return "";
  std::string found = source_.text({whole_.file, own.end, end}).str() + "\n";
  if (index + 1 == level.steps.size() && isa<CompoundStmt>(level.body))
    found += commentsBetween(end, checked(source_.rangeOf(level.body->getEndLoc())).begin, own);
  return found;
}

std::string Writer::step(const LoopLevel &level, size_t index, const Changes &changes) {
  const std::string before = commentsBefore(level, index);
  const std::string own = edited(checked(source_.rangeOfStatement(*level.steps[index])), changes);
  return before + own + commentsAfter(level, index);
}

std::string Writer::comments(const LoopLevel &level, size_t index) {
  const std::string before = commentsBefore(level, index);
  return before + StringRef(commentsAfter(level, index)).ltrim().str();
}

std::string Writer::commentsAround(const LoopLevel &level, size_t index) {
  const TextRange own = checked(source_.rangeOfStatement(*level.steps[index]));
  if (failed_ || !source_.text(own).ends_with(';'))
    return comments(level, index);
  const std::string before = commentsBefore(level, index);
  return before + StringRef(commentsAfter(level, index)).split('\n').second.str();
}

std::string Writer::body(const LoopLevel &level, const Changes &changes) {
  std::string all;
  for (size_t index = 0; index < level.steps.size(); ++index)
    all += step(level, index, changes);
  return all;
}

std::string Writer::header(const LoopLevel &level, const Changes &changes) {
  return edited(
      checked(source_.rangeOf({level.loop->getBeginLoc(), closingParenthesis(level.loop)})),
      changes);
}

std::string Writer::block(const std::string &head, const std::string &code) const {
  const char *gap = braceOnOwnLine_ ? "\n" : " ";
  return (head.empty() ? "" : head + gap) + "{\n" + indented(code, indentStep_) + "}\n";
}

std::string Writer::bulk(std::string loop) {
  loop.insert(loop.rfind('\n'), 1, kBulkMark);
  return loop.insert(loop.find('\n'), 1, kBulkMark);
}

Changes Writer::substitute(const VarDecl *variable, const Stmt *within, StringRef value) const {
  Changes changes;
  for (const Expr *use : nest_.variables.usesIn(variable, within)) {
    const Stmt *child = use;
    const Stmt *parent = nest_.variables.parentOf(use);
    while (isa_and_nonnull<ImplicitCastExpr>(parent))
      parent = nest_.variables.parentOf(child = parent);
    const auto *binary = dyn_cast_or_null<BinaryOperator>(parent);
    const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(parent);
    const auto *applied = dyn_cast_or_null<CXXOperatorCallExpr>(parent);
    const bool isEnclosed = (element && element->getRHS() == child) ||
                            (applied ? applied->getOperator() == OO_Subscript
                                     : isa_and_nonnull<CallExpr, ParenExpr>(parent)) ||
                            (binary && (binary->isComparisonOp() || binary->isAssignmentOp() ||
                                        (binary->isAdditiveOp() && binary->getLHS() == child)));
    changes.emplace_back(use, isEnclosed ? value.str() : asOperand(value));
  }
  return changes;
}

std::string Writer::entryTest(const LoopLevel &level) {
  const Expr *left = level.test->getLHS();
  const Expr *bound = level.test->getRHS();
  const bool isPlain = variableOf(left) == level.counter;
  if (level.trips().value_or(0) > 0 ||
      (isPlain && level.first == Polynomial(0) && level.test->getOpcode() == BO_LE &&
       left->getType()->isUnsignedIntegerType()))
    return "";
  // The first value takes the counter's type, unless the test comes out the same without.
  const ASTContext &ast = nest_.ast;
  const Expr *start = bare(level.start);
  const bool isHarmless = isPlain && start->getType() == ast.IntTy && level.first->isConstant() &&
                          level.first->constant() >= 0 && unconverted(bound, ast) == bare(bound);
  const bool hasType =
      ASTContext::hasSameUnqualifiedType(start->getType(), level.counter->getType()) &&
      configurableTypesOf(start, nest_.variables) ==
          configurableTypeOf(*level.counter, nest_.variables);
  const std::string first =
      hasType || isHarmless
          ? spell(level.start)
          : Arithmetic(nest_.variables).cast(typeOf(level.counter), spell(level.start));
  if (!isPlain)
    return spell(level.test, substitute(level.counter, level.test, asOperand(first)));
  const auto *sum = dyn_cast<BinaryOperator>(level.start->IgnoreImplicit());
  const bool bindsTightly = sum && (sum->isAdditiveOp() || sum->isMultiplicativeOp());
  return text(
      "{0} {1} {2}", spell(bound),
      BinaryOperator::getOpcodeStr(BinaryOperator::reverseComparisonOp(level.test->getOpcode())),
      bindsTightly || !isa<BinaryOperator, ConditionalOperator>(start) ? first : "(" + first + ")");
}

std::string Writer::guarded(const LoopLevel &level, const std::string &code) {
  const std::string test = entryTest(level);
  failed_ |= !test.empty() && !nest_.variables.isDeadAfter(level.counter, level.loop);
  return test.empty() ? code : block("if (" + test + ")", code);
}

std::string Writer::fresh(StringRef wanted) {
  return *names_.insert(freshName(wanted, nest_.variables, names_)).first;
}

std::string Writer::fresh(StringRef first, StringRef second) {
  std::string code = source_.text(nest_.variables.function.getSourceRange());
  for (const StringRef builtIn : {"threadIdx", "blockIdx", "blockDim", "gridDim"})
    code = llvm::join(llvm::split(code, builtIn), "");
  const bool camel = llvm::Regex("[^A-Za-z0-9_][a-jl-z][a-z]+[A-Z][a-z]").match(code);
  first = first.trim('_');
  second = second.trim('_');
  return fresh(camel ? text("{0}{1}{2}", first, second.take_front().upper(), second.drop_front())
                     : text("{0}_{1}", first, second));
}

std::string Writer::typeOf(const VarDecl *variable) const {
  const Variables &scope = nest_.variables;
  const TypeSourceInfo *written = variable->getTypeSourceInfo();
  if (written && !variable->getType()->getContainedAutoType() && !variable->hasAttrs()) {
    const TypeLoc type = written->getTypeLoc().getUnqualifiedLoc();
    // The type of a variable that the nest declares is named from within it.
    std::string name =
        scope.isDeclaredIn(variable, nest_.top().loop) && !type.getAs<BuiltinTypeLoc>()
            ? source_.text(type.getSourceRange())
            : textOfType(type, scope.function, scope);
    // A macro that is empty in this build may add to the type in another.
    const StringRef macro = scope.program.preprocessing.macroInDeclaration(*variable, scope.start);
    failed_ |= !macro.empty() && !StringRef(name).contains(macro);
    if (!name.empty())
      return name;
  }
  failed_ |= scope.isDeclaredIn(variable, nest_.top().body) &&
             (isConfigurable(*variable, scope) || scope.function.isTemplateInstantiation());
  if (allowsCxx(nest_.variables) && nest_.variables.function.isTemplateInstantiation() &&
      !nest_.variables.isDeclaredIn(variable, nest_.top().loop))
    return text("decltype({0})", variable->getName());
  if (!configurableTypeOf(*variable, scope).empty() &&
      !scope.isDeclaredIn(variable, nest_.top().loop))
    return text("__typeof__({0})", variable->getName());
  return variable->getType().getCanonicalType().getUnqualifiedType().getAsString(
      nest_.ast.getPrintingPolicy());
}

std::string Writer::declare(const Expr &like, const std::string &name, const std::string &value,
                            bool isConst) const {
  const QualType type = like.getType().getCanonicalType().getUnqualifiedType();
  std::string declared = allowsCxx(nest_.variables) ? "auto" : writtenTypeOf(like, nest_.variables);
  if (declared == "auto" && type->isPointerType())
    declared += " *";
  else if (declared != "auto" && declared.empty() &&
           !configurableTypesOf(&like, nest_.variables).empty())
    declared = text("__typeof__({0})", value);
  if (declared.empty()) {
    llvm::raw_string_ostream stream(declared);
    (isConst ? type.withConst() : type).print(stream, nest_.ast.getPrintingPolicy(), name);
    return text("{0} = {1};\n", declared, value);
  }
  const StringRef constness = isConst ? "const " : "";
  return declared.ends_with('*') ? text("{0}{1}{2} = {3};\n", declared, constness, name, value)
                                 : text("{0}{1} {2} = {3};\n", constness, declared, name, value);
}

bool Writer::isDeclared(StringRef name, bool inStd) const {
  const ASTContext &ast = nest_.ast;
  const DeclContext *scope = ast.getTranslationUnitDecl();
  if (inStd)
    scope = scope->lookup(&ast.Idents.get("std")).find_first<NamespaceDecl>();
  const auto hides = [&](const Decl *local) {
    return isNamed(dyn_cast<NamedDecl>(local), {inStd ? "std" : name});
  };
  return scope && llvm::none_of(nest_.variables.function.decls(), hides) &&
         llvm::any_of(scope->lookup(&ast.Idents.get(name)), [&](const NamedDecl *found) {
           const SourceLocation place = found->getLocation();
           return place.isValid() && ast.getSourceManager().isInSystemHeader(place) &&
                  nest_.variables.program.preprocessing.isAlwaysIncluded(place,
                                                                         nest_.variables.start) &&
                  ast.getSourceManager().isBeforeInTranslationUnit(place,
                                                                   nest_.top().loop->getBeginLoc());
         });
}

std::string Writer::extreme(bool largest, const Expr &like, const std::string &a,
                            const std::string &b) const {
  const QualType type = like.getType();
  const bool single = type->isSpecificBuiltinType(BuiltinType::Float);
  if (!single && !type->isSpecificBuiltinType(BuiltinType::Double))
    return "";
  std::string name = largest ? "fmax" : "fmin";
  // They would round a wider type, or a 64-bit integer.
  if (!configurableTypesOf(&like, nest_.variables).empty())
    return "";
  callsMathLibrary_ = true;
  if (allowsCxx(nest_.variables) && isDeclared(name, /*inStd=*/true))
    return text("std::{0}({1}, {2})", name, a, b);
  name += single ? "f" : "";
  return text("{0}{1}({2}, {3})", isDeclared(name, /*inStd=*/false) ? "" : "__builtin_", name, a,
              b);
}

bool Writer::needsMathLibrary() const {
  const CallGraph &calls = nest_.variables.program.calls;
  const auto isLinked = [](const Reference &call) {
    return call.kind == Reference::Kind::Call &&
           hasNameLike(call.used,
                       "(a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|pow|hypot|fmod|fmin|fmax)[fl]?");
  };
  return callsMathLibrary_ && !nest_.ast.getLangOpts().CPlusPlus &&
         llvm::none_of(calls.functions(), [&](const FunctionDecl *function) {
           return llvm::any_of(calls.referencesIn(*function), isLinked);
         });
}

std::optional<Writer::Replacement> Writer::replace(std::string code) {
  if (failed_)
    return std::nullopt;
  unsigned statements = 0;
  bool declares = false;
  for (const StringRef line : llvm::split(code, '\n')) {
    if (line.empty() || StringRef(" \t{}/").contains(line.front()))
      continue;
    statements += line.starts_with("for") ? 1 : 2;
    declares |= !line.starts_with("for") && !line.starts_with("if (") &&
                llvm::any_of(names_, [&](StringRef name) { return line.contains(name); });
  }
  // The fix for another loop of the block might choose the same names.
  const auto *parent = dyn_cast<CompoundStmt>(nest_.variables.parentOf(nest_.top().loop));
  const bool shares =
      parent && (nest_.variables.jumps ||
                 llvm::count_if(parent->body(), [](const Stmt *s) { return isLoop(*s); }) > 1);
  TextRange range = whole_;
  std::string all;
  if ((declares && shares) || (!parent && statements > 1)) {
    code = block("", code);
    const StringRef before = source_.contents(range.file).take_front(range.begin).rtrim();
    if (!parent && before.ends_with(')') &&
        !before.substr(before.find_last_of("\r\n") + 1).contains("//")) {
      range.begin = before.size();
      all = braceOnOwnLine_ ? source_.newline(range) + source_.indentOf(range) : " ";
    }
  }
  const std::string lines = indented(code, source_.indentOf(range));
  const std::string newline = source_.newline(range);
  std::vector<unsigned> marks;
  unsigned line = StringRef(all).starts_with(newline) ? 1 : 0;
  for (const char c : StringRef(lines).trim()) {
    line += c == '\n' ? 1 : 0;
    if (c == kBulkMark)
      marks.push_back(line);
    else
      all += c == '\n' ? newline : std::string(1, c);
  }
  Replacement made{range.replacedBy(std::move(all))};
  for (size_t index = 0; index < marks.size(); index += 2)
    made.bulk.emplace_back(marks[index], marks[index + 1]);
  return made;
}

} // namespace lanelint::loops
