// Computes a floating-point value that grows by a fixed step from the loop's counter.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

std::optional<double> numberOf(const Expr *expression, const Variables &scope) {
  const ASTContext &ast = scope.ast;
  Expr::EvalResult result;
  if (!expression || !expression->EvaluateAsRValue(result, ast) || !result.Val.isFloat() ||
      !settingsOf(expression, scope).empty() ||
      ast.getTypeSize(expression->getType()) > ast.getTypeSize(ast.DoubleTy))
    return std::nullopt;
  return result.Val.getFloat().convertToDouble();
}

/// Whether every value is a multiple of one power of two, and small enough that nothing rounds.
bool isExact(std::optional<double> start, std::optional<double> step, const VarDecl &scalar,
             const Site &site) {
  const std::optional<std::int64_t> trips = site.loop.trips();
  if (!start || !step || !trips || *step == 0 || isConfigurable(scalar, site.variables) ||
      (*start == 0 && std::signbit(*start)))
    return false;
  const unsigned bits =
      llvm::APFloat::semanticsPrecision(site.nest.ast.getFloatTypeSemantics(scalar.getType()));
  const double largest = std::abs(*start) + std::abs(*step) * static_cast<double>(*trips + 1);
  const double unit =
      std::ldexp(1.0, std::ilogb(largest) + 2 - static_cast<int>(std::min(bits, 53U)));
  return largest < 1e30 && unit > 1e-30 && std::fmod(*start, unit) == 0 &&
         std::fmod(*step, unit) == 0;
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  Writer &write = site.write;
  if (!loop.countsUp() || !site.isPlainLoop())
    return;
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop);
  std::string setUp;
  std::string top;
  std::string rest;
  std::vector<std::string> names;
  bool exact = true;
  for (const auto &[index, step] : llvm::enumerate(loop.steps)) {
    const auto update = updateOf(step, site.variables);
    const VarDecl *scalar = update ? variableOf(update->target) : nullptr;
    const auto uses = site.variables.usesIn(scalar, loop.body);
    if (!site.variables.isScalar(scalar) || !scalar->getType()->isRealFloatingType() ||
        !update->amount || update->operation == BO_Mul || !site.nest.isInvariant(update->amount) ||
        site.variables.isDeclaredIn(scalar, loop.loop) ||
        uses.size() == site.variables.usesIn(scalar, step).size() ||
        llvm::count_if(uses, [&](const Expr *use) { return site.variables.isWrite(use); }) != 1 ||
        llvm::any_of(site.nest.accessesIn(update->amount),
                     [&](const Access *read) { return site.dependences.isOverwritten(*read); })) {
      rest += write.step(loop, index);
      continue;
    }
    exact &= isExact(numberOf(site.variables.valueBefore(scalar, loop.loop), site.variables),
                     numberOf(update->amount, site.variables), *scalar, site);
    const std::string name = scalar->getName().str();
    const std::string start = write.fresh(name, "start");
    const bool first = site.variables.isWithin(uses.front(), step);
    const std::string count = write.number(range.counter - range.first + (first ? 1 : 0), math);
    const std::string value =
        text("{0} {1} {2} * {3}", start, BinaryOperator::getOpcodeStr(update->operation),
             math.cast(write.typeOf(scalar), count),
             isa<BinaryOperator, ConditionalOperator>(update->amount->IgnoreImplicit())
                 ? "(" + write.spell(update->amount) + ")"
                 : write.spell(update->amount));
    setUp += write.declare(*update->target, start, scalar->getName().str());
    names.push_back(quote(name));
    // Where the old value is used first, the step is left to give the scalar its final value.
    if (!first)
      top += text("{0} = {1};\n", name, value);
    if (first)
      rest += write.step(loop, index, {{step, text("{0} = {1}", name, value)}});
    else if (site.canForget(scalar) && site.variables.isWithin(uses.back(), step))
      rest += write.comments(loop, index);
    else
      rest += write.step(loop, index);
  }
  if (!names.empty())
    site.offer(text("compute {0} from {1}", listed(names), quote(loop.counter->getName())),
               setUp + write.block(write.header(loop), top + rest), exact ? "" : kChangesRounding);
}

const Registered<Rewrite> kRewrite({"induction", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
