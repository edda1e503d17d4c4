#include "clang-plugin/ast/Ast.h"

#include "core/Paths.h"
#include "core/Text.h"
#include "passes/gpu/dialects/Dialects.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using namespace clang;

namespace {

constexpr size_t kLongestSpelling = 60;
constexpr unsigned kMostScalars = 256;

class FunctionFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit FunctionFinder(const SourceManager &sources) : sources_(sources) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(const Decl *declaration) override {
    if (declaration && declaration->getLocation().isValid() &&
        sources_.isInSystemHeader(sources_.getExpansionLoc(declaration->getLocation())))
      return true;
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }
  bool VisitFunctionDecl(const FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && function->getBody() &&
        !function->isInvalidDecl())
      found.insert(function);
    return true;
  }
  bool VisitLambdaExpr(const LambdaExpr *lambda) override {
    VisitFunctionDecl(lambda->getCallOperator());
    if (const FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
      for (const FunctionDecl *instance : generic->specializations()) {
        VisitFunctionDecl(instance);
        TraverseStmt(instance->getBody());
      }
    return true;
  }

  llvm::SetVector<const FunctionDecl *> found;

private:
  const SourceManager &sources_;
};

bool isAnnotated(const FunctionDecl &function, StringRef annotation) {
  return llvm::any_of(function.specific_attrs<AnnotateAttr>(), [&](const AnnotateAttr *each) {
    return each->getAnnotation() == annotation;
  });
}

using ScalarVisitor = llvm::function_ref<void(QualType, std::uint64_t, const std::string &)>;

void visitScalars(QualType type, const ASTContext &ast, std::uint64_t offset,
                  const std::string &name, unsigned &left, ScalarVisitor visit) {
  if (left == 0 || type.isNull() || type->isDependentType() || type->isIncompleteType() ||
      type->containsErrors())
    return;
  if (const ConstantArrayType *array = ast.getAsConstantArrayType(type)) {
    const std::uint64_t size = ast.getTypeSizeInChars(array->getElementType()).getQuantity();
    for (std::uint64_t index = 0; index < array->getZExtSize() && index < kMostScalars; ++index)
      visitScalars(array->getElementType(), ast, offset + index * size,
                   text("{0}[{1}]", name, index), left, visit);
    return;
  }
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) {
    --left;
    visit(type, offset, name);
    return;
  }
  if (record->isInvalidDecl())
    return;
  const ASTRecordLayout &layout = ast.getASTRecordLayout(record);
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      if (!base.isVirtual())
        visitScalars(
            base.getType(), ast,
            offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(),
            name, left, visit);
  for (const FieldDecl *field : record->fields())
    if (!field->isBitField())
      visitScalars(
          field->getType(), ast, offset + layout.getFieldOffset(field->getFieldIndex()) / 8,
          field->getName().empty() ? name : text("{0}.{1}", name, field->getName()), left, visit);
}

} // namespace

std::vector<const FunctionDecl *> userFunctions(ASTContext &ast) {
  FunctionFinder finder(ast.getSourceManager());
  finder.TraverseAST(ast);
  return {finder.found.begin(), finder.found.end()};
}

SmallVector<const Stmt *, 4> partsOf(const Stmt &statement) {
  SmallVector<const Stmt *, 4> parts(statement.children());
  if (const auto *region = dyn_cast<CapturedStmt>(&statement))
    parts.push_back(region->getCapturedStmt());
  return parts;
}

SourceRange fullRangeOf(const Stmt &statement) {
  const Stmt *last = &statement;
  while (isa<ForStmt, WhileStmt, CXXForRangeStmt, IfStmt, AttributedStmt, LabelStmt, SwitchCase,
             CapturedStmt, OMPExecutableDirective>(last)) {
    const auto parts = partsOf(*last);
    if (parts.empty() || !parts.back())
      break;
    last = parts.back();
  }
  return {statement.getBeginLoc(), last->getEndLoc()};
}

bool anyWithin(const Stmt *statement, llvm::function_ref<bool(const Stmt &)> holds) {
  return statement && (holds(*statement) ||
                       llvm::any_of(partsOf(*statement),
                                    [&](const Stmt *part) { return anyWithin(part, holds); }));
}

bool isLoop(const Stmt &statement) {
  if (const auto *once = dyn_cast<DoStmt>(&statement))
    return !isa<IntegerLiteral, CXXBoolLiteralExpr>(once->getCond()->IgnoreParenCasts()) ||
           anyWithin(once->getCond(), [](const Stmt &part) {
             const auto *number = dyn_cast<IntegerLiteral>(&part);
             const auto *truth = dyn_cast<CXXBoolLiteralExpr>(&part);
             return (number && number->getValue() != 0) || (truth && truth->getValue());
           });
  return isa<ForStmt, WhileStmt, CXXForRangeStmt>(statement);
}

bool isDeviceOnly(const FunctionDecl &function) {
  // A lambda runs where the function around it does.
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  if (const auto *outer = method && method->getParent()->isLambda()
                              ? dyn_cast<FunctionDecl>(method->getParent()->getDeclContext())
                              : nullptr;
      outer && isDeviceOnly(*outer))
    return true;
  return function.hasAttr<CUDAGlobalAttr>() || function.getASTContext().getLangOpts().OpenCL ||
         (function.hasAttr<CUDADeviceAttr>() && !function.hasAttr<CUDAHostAttr>());
}

bool isDeviceSide(const LangOptions &language) { return language.CUDAIsDevice || language.OpenCL; }

bool isKernel(const FunctionDecl &function) {
  return (function.hasAttr<CUDAGlobalAttr>() && !isScalarOnly(function)) ||
         function.hasAttr<DeviceKernelAttr>() || isAnnotated(function, kSimtAnnotation);
}

bool isScalarOnly(const FunctionDecl &function) {
  return isAnnotated(function, kScalarAnnotation) && !isAnnotated(function, kSimtAnnotation) &&
         !isAnnotated(function, kCalleeAnnotation);
}

bool isHybridEntry(const FunctionDecl &function) {
  return function.hasAttr<CUDAGlobalAttr>() && isScalarOnly(function);
}

bool isVectorFunction(const FunctionDecl &function) {
  return isAnnotated(function, kSimdAnnotation);
}

bool isInLibrary(const FunctionDecl &function) {
  const ASTContext &ast = function.getASTContext();
  return (ast.getLangOpts().OpenCL && function.isImplicit()) ||
         ast.getSourceManager().isInSystemHeader(function.getLocation());
}

bool isStaticState(const NamedDecl &declaration) {
  const auto *variable = dyn_cast<VarDecl>(&declaration);
  return variable && variable->isFileVarDecl() && !variable->isExternallyVisible() &&
         !variable->getType().isConstant(variable->getASTContext());
}

std::string displayName(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  if (method && method->getParent()->isLambda())
    if (const auto *outer = dyn_cast<FunctionDecl>(method->getParent()->getDeclContext()))
      return displayName(*outer);
  // Clang spells the parameters of a partial specialization as "type-parameter-0-0".
  if (const auto *record =
          dyn_cast<ClassTemplatePartialSpecializationDecl>(function.getDeclContext()))
    return text("{0}::{1}", record->getSpecializedTemplate()->getQualifiedNameAsString(),
                isa<CXXConstructorDecl>(function) ? record->getNameAsString()
                                                  : function.getNameAsString());
  PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  const auto printed = [&](const FunctionDecl &named) {
    std::string name;
    llvm::raw_string_ostream stream(name);
    named.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
    return name;
  };
  std::string name = printed(function);
  if (!function.getPrimaryTemplate() || !isKernel(function) || !StringRef(name).contains("(lambda"))
    return name;
  // All lambdas print alike, so the instantiations of a kernel are numbered.
  unsigned number = 1;
  for (const FunctionDecl *other : function.getPrimaryTemplate()->specializations()) {
    if (other->getCanonicalDecl() == function.getCanonicalDecl())
      break;
    number += other->hasBody() && printed(*other) == name ? 1 : 0;
  }
  return number == 1 ? name : text("{0} #{1}", name, number);
}

std::string spelling(const Expr &expression, const ASTContext &ast) {
  std::string written =
      Lexer::getSourceText(CharSourceRange::getTokenRange(expression.getSourceRange()),
                           ast.getSourceManager(), ast.getLangOpts())
          .str();
  if (written.empty()) {
    PrintingPolicy policy = ast.getPrintingPolicy();
    policy.SuppressImplicitBase = true;
    llvm::raw_string_ostream stream(written);
    expression.printPretty(stream, nullptr, policy);
  }
  SmallVector<StringRef> words;
  llvm::SplitString(written, words);
  // A backslash on its own continues a macro's line.
  llvm::erase(words, "\\");
  const std::string line = llvm::join(words, " ");
  return line.size() > kLongestSpelling ? line.substr(0, kLongestSpelling - 3) + "..." : line;
}

void forEachScalar(QualType type, const ASTContext &ast, const std::string &name,
                   ScalarVisitor visit) {
  unsigned left = kMostScalars;
  visitScalars(type, ast, 0, name, left, visit);
}

const std::string &Locator::path(StringRef name) const {
  auto known = paths_.find(name);
  if (known == paths_.end()) {
    SmallString<256> absolute(name);
    sources_.getFileManager().makeAbsolutePath(absolute);
    known = paths_.emplace(name, canonicalPath(absolute)).first;
  }
  return known->second;
}

SourceSpan Locator::span(SourceRange range) const {
  return {(*this)(sources_.getExpansionLoc(range.getBegin())),
          (*this)(sources_.getExpansionRange(range.getEnd()).getEnd())};
}

Location Locator::operator()(SourceLocation place) const {
  const PresumedLoc presumed = sources_.getPresumedLoc(sources_.getFileLoc(place));
  if (presumed.isInvalid())
    return {};
  return {path(presumed.getFilename()), presumed.getLine(), presumed.getColumn()};
}

} // namespace lanelint
