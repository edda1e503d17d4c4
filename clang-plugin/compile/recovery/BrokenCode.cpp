#include "clang-plugin/compile/recovery/BrokenCode.h"

#include "clang-plugin/ast/CallGraph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace lanelint {

using namespace clang;

namespace {

/// Unlike userFunctions, it keeps those whose declaration is wrong.
class Collector : public ConstDynamicRecursiveASTVisitor {
public:
  bool VisitFunctionDecl(const FunctionDecl *function) override {
    found.push_back(function);
    return true;
  }
  bool VisitLambdaExpr(const LambdaExpr *lambda) override {
    return VisitFunctionDecl(lambda->getCallOperator());
  }

  std::vector<const FunctionDecl *> found;
};

bool holds(SourceRange code, SourceLocation place, const SourceManager &sources) {
  const CharSourceRange range = sources.getExpansionRange(code);
  return range.isValid() && sources.getFileID(place) == sources.getFileID(range.getBegin()) &&
         sources.isPointWithin(place, range.getBegin(), range.getEnd());
}

bool hasGaps(const FunctionDecl &function) {
  return function.isInvalidDecl() || anyWithin(function.getBody(), [](const Stmt &part) {
           const auto *declarations = dyn_cast<DeclStmt>(&part);
           return (isa<Expr>(part) && cast<Expr>(part).containsErrors()) ||
                  (declarations &&
                   llvm::any_of(declarations->decls(), std::mem_fn(&Decl::isInvalidDecl)));
         });
}

CodeMap::Runner runnerOf(const FunctionDecl &function) {
  if (isScalarOnly(function))
    return CodeMap::Runner::ScalarUnit;
  return isDeviceOnly(function) ? CodeMap::Runner::Lanes : CodeMap::Runner::Host;
}

} // namespace

CodeMap::CodeMap(ASTContext &ast, ArrayRef<SourceLocation> errors)
    : sources_(ast.getSourceManager()) {
  Collector collector;
  collector.TraverseAST(ast);
  for (const FunctionDecl *function : collector.found) {
    const auto isInside = [&](SourceLocation error) {
      return holds(function->getSourceRange(), error, sources_);
    };
    if (function->getLocation().isValid() &&
        (!sources_.isInSystemHeader(function->getLocation()) ||
         (!function->hasAttr<CUDADeviceAttr>() && !isDeviceOnly(*function) &&
          llvm::any_of(errors, isInside))))
      functions_.push_back(function);
  }
  const ast::CallGraph calls(ast);
  ast::CallGraph::Functions forLanes;
  for (const FunctionDecl *function : calls.functions())
    if (runnerOf(*function) == Runner::Lanes)
      forLanes.insert(function);
  for (const FunctionDecl *function : calls.withCallees(std::move(forLanes)))
    reached_.insert(function->getBody()->getBeginLoc());
}

CodeMap::Runner CodeMap::runnerAt(SourceLocation place) const {
  Runner outermost = Runner::Nobody;
  for (const FunctionDecl *function : functions_) {
    if (!holds(function->getSourceRange(), place, sources_))
      continue;
    const Stmt *body = function->getBody();
    const Runner runner = runnerOf(*function);
    if (runner == Runner::Lanes || (body && reached_.contains(body->getBeginLoc())))
      return Runner::Lanes;
    if (outermost == Runner::Nobody &&
        (runner != Runner::Host || (body && holds(body->getSourceRange(), place, sources_))))
      outermost = runner;
  }
  return outermost;
}

bool CodeMap::harmsLanes() const {
  return llvm::any_of(functions_, [&](const FunctionDecl *function) {
    return hasGaps(*function) &&
           runnerAt(sources_.getExpansionLoc(function->getLocation())) == Runner::Lanes;
  });
}

std::vector<const FunctionDecl *> unfitForLanes(ASTContext &ast, ArrayRef<SourceLocation> errors) {
  std::vector<const FunctionDecl *> unfit = userFunctions(ast);
  Collector all;
  all.TraverseAST(ast);
  llvm::copy_if(all.found, std::back_inserter(unfit), [](const FunctionDecl *function) {
    return function->isInvalidDecl() && function->doesThisDeclarationHaveABody();
  });
  llvm::erase_if(unfit, [&](const FunctionDecl *function) {
    return !isHybridEntry(*function) && !hasGaps(*function) &&
           llvm::none_of(errors, [&](SourceLocation place) {
             return holds(function->getSourceRange(), place, ast.getSourceManager());
           });
  });
  ast::CallGraph::Functions broken;
  for (const FunctionDecl *function : unfit)
    if (!isHybridEntry(*function) && !isScalarOnly(*function))
      broken.insert(function);
  for (const FunctionDecl *caller : ast::CallGraph(ast).withCallers(std::move(broken)))
    if (isDeviceOnly(*caller) && !llvm::is_contained(unfit, caller))
      unfit.push_back(caller);
  return unfit;
}

HiddenBodies::HiddenBodies(ArrayRef<const FunctionDecl *> functions) {
  for (const FunctionDecl *function : functions) {
    auto *changed = const_cast<FunctionDecl *>(function);
    bodies_.emplace_back(changed, changed->getBody());
    changed->setBody(nullptr);
  }
}

HiddenBodies::~HiddenBodies() {
  for (const auto &[function, body] : bodies_)
    function->setBody(body);
}

} // namespace lanelint
