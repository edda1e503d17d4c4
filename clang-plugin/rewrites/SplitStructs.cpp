// Turns an array of structs into a struct of arrays: as edits where every use of the array is in
// sight, and as code to follow elsewhere.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

/// In a trial of a manual fix, the arrays of the fields lie this many elements apart.
constexpr unsigned kTrialSpacing = 1U << 24;

/// `array[index].field`, or `item.field` for the variable of a range-based loop.
struct FieldUse {
  const MemberExpr *member = nullptr;
  const FieldDecl *field = nullptr;
  const Expr *array = nullptr;
  /// Null for a loop's variable.
  const Expr *index = nullptr;
};

std::optional<FieldUse> fieldUse(const Stmt *node, const CXXForRangeStmt *ranged,
                                 const ASTContext &ast) {
  using namespace shapes;
  static const StatementMatcher kField = memberExpr(
      unless(isArrow()), member(fieldDecl(unless(isBitField())).bind("field")),
      hasObjectExpression(bared(anyOf(
          arraySubscriptExpr(hasBase(someExpr("array")), hasIndex(someExpr("index"))),
          cxxOperatorCallExpr(hasOverloadedOperatorName("[]"), argumentCountIs(2),
                              hasArgument(0, someExpr("array")), hasArgument(1, someExpr("index"))),
          someVariable("item")))));
  const Match found(kField, node, ast);
  const auto *field = found.get<FieldDecl>("field");
  if (!field || !field->getType()->isScalarType())
    return std::nullopt;
  if (found.get("array"))
    return FieldUse{cast<MemberExpr>(node), field, bare(found.get("array")), found.get("index")};
  if (ranged && found.get<VarDecl>("item") == ranged->getLoopVariable())
    return FieldUse{cast<MemberExpr>(node), field, bare(ranged->getRangeInit()), nullptr};
  return std::nullopt;
}

std::vector<FieldUse> fieldUses(const Stmt *region, const ASTContext &ast) {
  std::vector<FieldUse> uses;
  for (const MemberExpr *member : allOf<MemberExpr>(region))
    if (const auto use = fieldUse(member, dyn_cast<CXXForRangeStmt>(region), ast))
      uses.push_back(*use);
  return uses;
}

std::string declarationOf(QualType type, const std::string &declarator, const ASTContext &ast) {
  std::string written;
  llvm::raw_string_ostream stream(written);
  type.print(stream, ast.getPrintingPolicy(), declarator);
  return written + ";";
}

/// Turns each `array[i].field` into `array.field[i]`. Returns false if the array has another use,
/// or the address of a field may be taken.
bool moveFieldNames(const VarDecl &array, const RewriteContext &context, Fix &fix) {
  const SourceEditor &source = context.source;
  std::vector<SourceLocation> seen;
  for (const FunctionDecl *function : context.functions) {
    if (!mentions(function->getBody(), &array) && array.getDeclContext() != function)
      continue;
    const Variables &scope = context.variablesOf(*function);
    if (!scope.hiddenUsesOf(&array).empty() && array.isLocalVarDecl())
      return false;
    for (const Expr *name : scope.usesIn(&array, nullptr)) {
      const auto use =
          fieldUse(scope.parentOf(scope.parentOf(scope.parentOf(name))), nullptr, context.ast);
      const auto word = source.rangeOf(name->getSourceRange());
      const auto suffix =
          use ? source.rangeOf({use->member->getOperatorLoc(), use->member->getEndLoc()})
              : std::nullopt;
      if (!use || !word || !suffix || use->array != name || name->getBeginLoc().isMacroID() ||
          use->member->getMemberLoc().isMacroID() || scope.usageOf(use->member) == Usage::Escapes)
        return false;
      seen.push_back(name->getExprLoc());
      fix.edits.insert(fix.edits.end(),
                       {word->after(text(".{0}", use->field->getName())), suffix->replacedBy("")});
    }
  }
  return array.isLocalVarDecl() || !hasHiddenUses(array, seen, context);
}

/// Empty unless the array is one that no other file can see, and is only ever used field by field.
std::optional<Fix> splitInPlace(const FieldUse &chief, const Variables &scope,
                                const RewriteContext &context) {
  const SourceEditor &source = context.source;
  const VarDecl *array = variableOf(chief.array);
  const RecordDecl *record = chief.field->getParent();
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  if (!array || isa<ParmVarDecl>(array) || array->isExternallyVisible() || array->hasAttrs() ||
      array->getPreviousDecl() ||
      !context.ast.getSourceManager().isInMainFile(array->getLocation()) ||
      array->getType().hasQualifiers() ||
      context.ast.getBaseElementType(array->getType()).hasQualifiers() ||
      isa<ClassTemplateSpecializationDecl>(record) || record->isUnion() ||
      context.preprocessing.isConfigurable(record->getLocation(), array->getLocation()) ||
      !context.preprocessing.isSameInEveryBuild(record->getSourceRange(), array->getLocation()) ||
      isConfigurable(*array, scope) ||
      (derived && (!derived->isTrivial() || derived->getNumBases() > 0)) ||
      (array->hasInit() &&
       !(isa<CXXConstructExpr>(array->getInit()) &&
         cast<CXXConstructExpr>(array->getInit())->getParenOrBraceRange().isInvalid())))
    return std::nullopt;
  const auto brackets = array->getTypeSourceInfo()->getTypeLoc().getAs<ConstantArrayTypeLoc>();
  const auto whole = brackets
                         ? source.rangeOf({array->getTypeSpecStartLoc(), brackets.getRBracketLoc()})
                         : std::nullopt;
  const std::string size = brackets && brackets.getSizeExpr()
                               ? source.text(brackets.getSizeExpr()->getSourceRange())
                               : "";
  if (!whole || size.empty() || source.text(*whole).find_first_of(",{") != StringRef::npos ||
      !source.contents(whole->file).substr(whole->end).ltrim().starts_with(';'))
    return std::nullopt;
  // `struct Point static all[N]` has more than its type ahead of its name.
  const auto element = source.rangeOf(brackets.getElementLoc().getSourceRange());
  if (!element || element->begin != whole->begin ||
      !source.contents(whole->file).substr(element->end).ltrim().starts_with(array->getName()))
    return std::nullopt;
  std::string fields;
  for (const FieldDecl *field : record->fields()) {
    if (field->isBitField() || field->getType()->isArrayType() ||
        field->getType()->isFunctionPointerType() || field->getType().hasQualifiers() ||
        field->getName().empty())
      return std::nullopt;
    const std::string declarator = text("{0}[{1}]", field->getName(), size);
    const std::string type =
        textOfType(field->getTypeSourceInfo()->getTypeLoc(), *array->getDeclContext(), scope);
    const std::string varying = configurableTypeOf(*field, scope);
    if (field->hasAttrs() || (!varying.empty() && varying != type))
      return std::nullopt;
    fields += text("{0}{1}\n", source.indentStep(*whole),
                   type.empty()
                       ? declarationOf(field->getType().getCanonicalType(), declarator, context.ast)
                       : text("{0} {1};", type, declarator));
  }
  // In C++ a member would change the meaning of a size or a type that has its name.
  for (const FieldDecl *field : record->fields())
    if (const llvm::Regex twice(text(
            "[^[:alnum:]_]{0}[^[:alnum:]_](.*[^[:alnum:]_])?{0}[^[:alnum:]_]", field->getName()));
        derived && twice.match(fields))
      return std::nullopt;
  Fix fix{text("keep each field of '{0}' in an array of its own", array->getName()),
          Safety::Safe,
          {whole->replacedBy(
              "struct {" + onNewLines(fields + "} " + array->getNameAsString(), *whole, source))}};
  return moveFieldNames(*array, context, fix) ? std::optional(fix) : std::nullopt;
}

std::optional<Fix> splitByHand(const FieldUse &chief, const Stmt &region, const Variables &scope,
                               const RewriteContext &context) {
  const SourceEditor &source = context.source;
  const std::string array = operandText(*chief.array, source);
  const auto whole = source.rangeOfStatement(region);
  const std::string counter = freshName("i", scope);
  const std::string type =
      typeText(context.ast.getCanonicalTagType(chief.field->getParent()), context.ast);
  Fix fix{text("keep each field of '{0}' in an array of its own", array), Safety::Manual};
  std::vector<Edit> shown;
  for (const FieldUse &use : fieldUses(&region, context.ast)) {
    const auto range = source.rangeOf(use.member->getSourceRange());
    const std::string index = use.index ? source.text(use.index->getSourceRange()) : counter;
    if (operandText(*use.array, source) != array)
      continue;
    if (!range || index.empty() ||
        !mergeEdits(shown,
                    range->replacedBy(text("{0}.{1}[{2}]", array, use.field->getName(), index))))
      return std::nullopt;
    // Changing the type would break the callers, so the trial lays the fields out in the old array.
    fix.edits.push_back(range->replacedBy(text("(({0} *)&{1}[0] + {2})[{3}]",
                                               typeText(use.field->getType(), context.ast), array,
                                               use.field->getFieldIndex() * kTrialSpacing, index)));
  }
  if (const auto *ranged = dyn_cast<CXXForRangeStmt>(&region); ranged && !chief.index) {
    const auto head = source.rangeOf({ranged->getBeginLoc(), ranged->getRParenLoc()});
    if (!head)
      return std::nullopt;
    shown.push_back(
        head->replacedBy(text("for (size_t {0} = 0; {0} < {1}.size; ++{0})", counter, array)));
    fix.edits.push_back(head->replacedBy(
        text("for (long {0} = 0, {0}End = {1}.size(); {0} < {0}End; ++{0})", counter, array)));
  }
  if (!whole || array.empty())
    return std::nullopt;
  fix.code = text("struct {0}Arrays {{\n", StringRef(type).substr(type.find_last_of(" :") + 1));
  for (const FieldDecl *field : chief.field->getParent()->fields())
    fix.code += source.indentStep(*whole) +
                declarationOf(context.ast.getPointerType(field->getType()),
                              field->getNameAsString(), context.ast) +
                "\n";
  fix.code += (chief.index ? "" : source.indentStep(*whole) + "size_t size;\n") + "};\n" +
              excerpt(*whole, shown, source);
  return fix;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtAosLayout ? gpu::Kernel::of(finding, context) : std::nullopt;
  const std::vector<Placed> loops =
      finding.rule == kSimdAosLayout ? context.loopsAt(finding.where) : std::vector<Placed>();
  // A struct of pointers is no parameter that OpenCL takes.
  if ((!kernel && loops.empty()) || context.dialect == Dialect::OpenCl)
    return;
  const Stmt &region = kernel ? kernel->body() : *loops.front().statement;
  const Variables &scope =
      context.variablesOf(kernel ? kernel->function() : *loops.front().function);
  const std::vector<FieldUse> uses = fieldUses(&region, context.ast);
  const auto chief = llvm::find_if(uses, [&](const FieldUse &use) {
    return context.source.spanOf(use.member->getSourceRange()).contains(finding.where);
  });
  if (chief == uses.end())
    return;
  for (const std::optional<Fix> &fix :
       {splitInPlace(*chief, scope, context), splitByHand(*chief, region, scope, context)}) {
    if (!fix)
      continue;
    Candidate &added =
        candidates.emplace_back(kernel ? kernel->cheaper(*fix, Space::Global)
                                       : context.candidate(region, *loops.front().function, *fix));
    if (fix->safety != Safety::Manual)
      added.scope.clear();
    if (!kernel)
      added.confirm = [](const FixTrial &trial) -> std::optional<std::string> {
        const auto loop = llvm::find_if(trial.after.loops, [&](const LoopRecord &l) {
          return l.vectorized && trial.region.contains(l.where);
        });
        return loop != trial.after.loops.end()
                   ? std::optional(text("vectorizes {0} wide, with no bytes unused", loop->width))
                   : std::nullopt;
      };
  }
}

const Registered<Rewrite> kRewrite({"split-structs", propose, /*rank=*/1});

} // namespace
} // namespace lanelint
