#include "clang-plugin/ast/Rounding.h"

#include <clang/Basic/TargetInfo.h>

namespace lanelint::ast {

using namespace clang;

namespace {

/// The math functions whose result IEEE 754 defines to the last bit.
constexpr StringRef kExactFunctions =
    "(__builtin_)?(fabs|sqrt|floor|ceil|trunc|round|roundeven|rint|nearbyint|fmin|fmax|copysign|"
    "fma)[fl]?";

/// The value of the last flag that starts with `prefix`; empty if there is none.
StringRef lastValue(ArrayRef<std::string> flags, StringRef prefix) {
  for (StringRef flag : llvm::reverse(flags))
    if (flag.consume_front(prefix))
      return flag;
  return "";
}

/// GCC fuses wherever it likes, unless it is told not to or compiles ISO C.
bool gccFuses(const Build &build, const LangOptions &language) {
  if (build.compiler != Compiler::Gcc && build.compiler != Compiler::Nvcc)
    return false;
  const StringRef mode = lastValue(build.gccFlags, "-ffp-contract=");
  return mode.empty() ? language.CPlusPlus || language.GNUMode : mode == "fast";
}

bool hasFusedMultiplyAdd(const FunctionDecl &function) {
  const ASTContext &ast = function.getASTContext();
  if (!ast.getTargetInfo().getTriple().isX86() || function.isMultiVersion())
    return true;
  llvm::StringMap<bool> features;
  ast.getFunctionFeatureMap(features, &function);
  return features.lookup("fma") || features.lookup("fma4");
}

struct Operations {
  bool multiplies = false;
  bool adds = false;
  bool fusesAcrossExpressions = false;
  bool mayBeRegrouped = false;
  bool callsInexactMath = false;
  std::set<const FunctionDecl *> seen;

  void add(const Stmt *code, const ASTContext &ast) {
    anyWithin(code, [&](const Stmt &node) {
      const FunctionDecl *callee = calleeOf(&node);
      if (callee && callee->hasBody() && callee->getBuiltinID() == 0) {
        if (seen.insert(callee).second)
          add(callee->getBody(), ast);
      } else if (callee && cast<Expr>(node).getType()->isFloatingType()) {
        callsInexactMath |= !hasNameLike(callee, kExactFunctions);
        if (!hasNameLike(callee, "(__builtin_)?fabs[fl]?"))
          note(cast<Expr>(node), ast);
      } else if (const auto *binary = dyn_cast<BinaryOperator>(&node)) {
        addOperator(*binary, ast);
      }
      return false;
    });
  }

  void addOperator(const BinaryOperator &binary, const ASTContext &ast) {
    const BinaryOperatorKind kind =
        binary.isCompoundAssignmentOp()
            ? BinaryOperator::getOpForCompoundAssignment(binary.getOpcode())
            : binary.getOpcode();
    if (!binary.getRHS()->getType()->isFloatingType() ||
        (!BinaryOperator::isAdditiveOp(kind) && !BinaryOperator::isMultiplicativeOp(kind)))
      return;
    multiplies |= kind == BO_Mul;
    adds |= BinaryOperator::isAdditiveOp(kind);
    note(binary, ast);
  }

  void note(const Expr &operation, const ASTContext &ast) {
    const FPOptions options = operation.getFPFeaturesInEffect(ast.getLangOpts());
    fusesAcrossExpressions |= options.allowFPContractAcrossStatement();
    mayBeRegrouped |= options.getAllowFPReassociate() || options.getAllowReciprocal() ||
                      options.getAllowApproxFunc() || options.getNoSignedZero() ||
                      ast.getTargetInfo().getFPEvalMethod() == LangOptions::FEM_Extended;
  }
};

} // namespace

bool roundsAlike(const Stmt *code, const Variables &scope) {
  Operations found;
  found.add(code, scope.ast);
  const Build &build = scope.program.build;
  const Preprocessing &preprocessing = scope.program.preprocessing;
  found.mayBeRegrouped |= (found.multiplies || found.adds || found.callsInexactMath) &&
                          preprocessing.setsOption("optimize", scope.start);
  const bool mayFuse =
      found.multiplies && found.adds &&
      (hasFusedMultiplyAdd(scope.function) || preprocessing.setsOption("target", scope.start)) &&
      (found.fusesAcrossExpressions || gccFuses(build, scope.ast.getLangOpts()));
  const bool hasVectorMath =
      !llvm::is_contained({"", "none"}, lastValue(build.clangFlags, "-fveclib="));
  return !mayFuse && !found.mayBeRegrouped && !(found.callsInexactMath && hasVectorMath);
}

} // namespace lanelint::ast
