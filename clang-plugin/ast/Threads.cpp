#include "clang-plugin/ast/Threads.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"

#include <clang/Basic/Builtins.h>

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr unsigned kAxes = 3;
/// By GridValue::Kind.
constexpr StringRef kVariables[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
constexpr StringRef kOpenClFunctions[] = {"get_local_id",   "get_group_id",  "get_local_size",
                                          "get_num_groups", "get_global_id", "get_global_size"};

std::optional<GridValue> lookUp(ArrayRef<StringRef> names, const NamedDecl *named, size_t axis) {
  for (const auto [kind, name] : llvm::enumerate(names))
    if (isNamed(named, name) && axis < kAxes)
      return GridValue{static_cast<GridValue::Kind>(kind), static_cast<unsigned>(axis)};
  return std::nullopt;
}

void addGridValues(const Stmt *code, const Variables &scope, const VarDecl *except,
                   std::set<const VarDecl *> &seen, std::set<GridValue> &found) {
  walk(code, [&](const Stmt &node, ArrayRef<const Stmt *>) {
    if (const auto value = gridValueOf(node)) {
      found.insert(*value);
      return false;
    }
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(&node) : nullptr;
    if (!variable || variable == except || !variable->hasLocalStorage() ||
        scope.isDeclaredIn(variable, code) || !seen.insert(variable).second)
      return true;
    if (scope.program.mayChange(scope.function.getBody(), variable))
      for (unsigned axis = 0; axis < kAxes; ++axis)
        found.insert({GridValue::ThreadIndex, axis});
    else if (variable->isLocalVarDecl())
      addGridValues(variable->getInit(), scope, nullptr, seen, found);
    return true;
  });
}

class EffectFinder {
public:
  explicit EffectFinder(const Variables &kernel) : kernel_(kernel) {
    checkText(kernel.function);
    scan(kernel.function.getBody(), Text::Kernel);
  }

  ThreadEffects effects;

private:
  enum class Text : std::uint8_t { Kernel, User, Library };

  void checkText(const FunctionDecl &function) {
    const bool isSame = isSameInEveryBuild(function, kernel_);
    const bool hasPlainMacros =
        !isSame && &function == &kernel_.function &&
        kernel_.program.preprocessing.movableApartFrom(function.getBody()->getSourceRange()) &&
        llvm::none_of(allOf<IfStmt>(function.getBody()), std::mem_fn(&IfStmt::isConstexpr));
    effects.differsBetweenBuilds |= !isSame && !hasPlainMacros;
    effects.hasOtherData |= hasPlainMacros || llvm::any_of(codeOf(function), [&](const Stmt *code) {
                              return usesConfigurableClass(code, kernel_);
                            });
  }

  /// A library wraps single instructions in this way. One that involves other threads is volatile,
  /// and one that reads a register has no input.
  static bool isArithmetic(const AsmStmt &assembly) {
    return !assembly.isVolatile() && assembly.getNumInputs() > 0 && assembly.getNumOutputs() > 0;
  }

  void scan(const Stmt *code, Text text) {
    walk(code, [&](const Stmt &node, ArrayRef<const Stmt *> parents) {
      if (gridValueOf(node)) {
        effects.readsPlaceElsewhere |= text != Text::Kernel;
        return false;
      }
      const auto *expression = dyn_cast<Expr>(&node);
      const auto *assembly = dyn_cast<AsmStmt>(&node);
      effects.isUnknown |= (assembly && (text != Text::Library || !isArithmetic(*assembly))) ||
                           (isa<CallExpr>(node) && !calleeOf(&node)) ||
                           (expression && expression->getType().isVolatileQualified()) ||
                           isNamed(variableOf(&node), kVariables) ||
                           isNamed(variableOf(&node), {"warpSize"});
      effects.dependsOnOrder |= isa<AtomicExpr>(node);
      scan(defaultOf(node), std::max(text, Text::User));
      for (const FunctionDecl *callee : calleesOf(node))
        if (isAtomic(callee))
          effects.dependsOnOrder |= !commutes(*callee, parents);
        else
          scanCallee(*callee);
      return true;
    });
  }

  /// An integer update whose old value is dropped gives one result in any order.
  static bool commutes(const FunctionDecl &atomic, ArrayRef<const Stmt *> parents) {
    return atomic.getReturnType()->isIntegerType() && !parents.empty() &&
           !isa<Expr, DeclStmt, ReturnStmt>(parents.front()) &&
           !atomic.getReturnType()->isBooleanType() &&
           hasNameLike(&atomic, "atomic(Add|Sub|Min|Max|And|Or|Xor)(_block|_system)?");
  }

  void scanCallee(const FunctionDecl &callee) {
    if (callee.isTrivial() || !seen_.insert(&callee).second)
      return;
    const unsigned builtin = callee.getBuiltinID();
    const auto *method = dyn_cast<CXXMethodDecl>(&callee);
    const bool isLibrarys = builtin != 0 || isInLibrary(callee);
    if (isLibrarys && isNamed(&callee, {"__syncthreads", "asc_syncthreads"})) {
      effects.waitsForBlock = true;
    } else if (isLibrarys && isNamed(&callee, {"printf"})) {
      effects.dependsOnOrder = true;
    } else if (isLibrarys && (isMathPrimitive(callee) || worksAlone(callee) ||
                              (builtin != 0 && !kernel_.ast.BuiltinInfo.isTSBuiltin(builtin)))) {
      return;
    } else if (!callee.hasBody() || (method && method->isVirtual())) {
      effects.isUnknown = true;
    } else {
      if (!isLibrarys)
        checkText(*callee.getDefinition());
      for (const Stmt *code : codeOf(callee))
        scan(code, isLibrarys ? Text::Library : Text::User);
    }
  }

  /// Loads, stores and checks that libraries build from parts which are not on the list.
  static bool worksAlone(const FunctionDecl &callee) {
    return hasNameLike(&callee, "__ld(g|ca|cg|cs|lu)|__st(cg|cs|wb|wt)|tex(1Dfetch|1D|2D|3D)|"
                                "v(load|store)(2|3|4|8|16)|__assert_fail|__lanelint_assertions");
  }

  const Variables &kernel_;
  std::set<const FunctionDecl *> seen_;
};

} // namespace

std::optional<GridValue> gridValueOf(const Stmt &node) {
  if (const FunctionDecl *callee = calleeOf(&node)) {
    const ASTContext &ast = callee->getASTContext();
    const auto &call = cast<CallExpr>(node);
    if (!ast.getLangOpts().OpenCL || call.getNumArgs() != 1)
      return std::nullopt;
    return lookUp(kOpenClFunctions, callee, constantOf(call.getArg(0), ast).value_or(kAxes));
  }
  const auto *wrapped = dyn_cast<PseudoObjectExpr>(&node);
  const auto *property =
      wrapped ? dyn_cast<MSPropertyRefExpr>(wrapped->getSyntacticForm()) : nullptr;
  if (!property)
    return std::nullopt;
  const Expr *base = property->getBaseExpr();
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(base))
    base = opaque->getSourceExpr();
  return lookUp(kVariables, variableOf(base),
                StringRef("xyz").find(property->getPropertyDecl()->getName()));
}

std::set<GridValue> gridValuesIn(const Stmt *code, const Variables &scope, const VarDecl *except,
                                 ArrayRef<const Stmt *> around) {
  std::set<const VarDecl *> seen;
  for (const Stmt *statement : around)
    for (const DeclStmt *declarations : allOf<DeclStmt>(statement))
      for (const Decl *declared : declarations->decls())
        seen.insert(dyn_cast<VarDecl>(declared));
  std::set<GridValue> found;
  addGridValues(code, scope, except, seen, found);
  return found;
}

bool isAtomic(const FunctionDecl *callee) {
  return callee && isInLibrary(*callee) &&
         hasNameLike(callee, "atomic(Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)(_block|_system)?|"
                             "(asc_atomic|atomic|atom)_(add|sub|exch|xchg|min|max|inc|dec|cas|"
                             "cmpxchg|and|or|xor)");
}

ThreadEffects threadEffectsOf(const Variables &kernel) { return EffectFinder(kernel).effects; }

} // namespace lanelint::ast
