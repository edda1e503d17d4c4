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
    if (function->getLocation().isValid() &&
        !function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation()))
      found.push_back(function);
    return true;
  }

  std::vector<const FunctionDecl *> found;
};

bool holds(const FunctionDecl &function, SourceLocation place, const SourceManager &sources) {
  const CharSourceRange range = sources.getExpansionRange(function.getSourceRange());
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

CodeMap::CodeMap(ASTContext &ast) : sources_(ast.getSourceManager()) {
  Collector collector;
  collector.TraverseAST(ast);
  functions_ = std::move(collector.found);
  const ast::CallGraph calls(ast);
  ast::CallGraph::Functions forLanes;
  for (const FunctionDecl *function : calls.functions())
    if (runnerOf(*function) == Runner::Lanes)
      forLanes.insert(function);
  for (const FunctionDecl *function : calls.withCallees(std::move(forLanes)))
    reached_.insert(function->getBody()->getBeginLoc());
}

CodeMap::Runner CodeMap::runnerAt(SourceLocation place) const {
  // The outermost function comes first.
  const auto found = llvm::find_if(
      functions_, [&](const FunctionDecl *function) { return holds(*function, place, sources_); });
  if (found == functions_.end())
    return Runner::Nobody;
  const Stmt *body = (*found)->getBody();
  return body && reached_.contains(body->getBeginLoc()) ? Runner::Lanes : runnerOf(**found);
}

bool CodeMap::harmsLanes() const {
  return llvm::any_of(functions_, [&](const FunctionDecl *function) {
    return runnerAt(sources_.getExpansionLoc(function->getLocation())) == Runner::Lanes &&
           hasGaps(*function);
  });
}

std::vector<const FunctionDecl *> unfitForLanes(ASTContext &ast, ArrayRef<SourceLocation> errors) {
  std::vector<const FunctionDecl *> unfit = userFunctions(ast);
  llvm::erase_if(unfit, [&](const FunctionDecl *function) {
    return !isHybridEntry(*function) && !hasGaps(*function) &&
           llvm::none_of(errors, [&](SourceLocation place) {
             return holds(*function, place, ast.getSourceManager());
           });
  });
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
