// Suggests multiplying by a reciprocal that is worked out once, in place of dividing in a loop.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

bool divides(const BinaryOperator &binary) {
  return (binary.getOpcode() == BO_Div || binary.getOpcode() == BO_Rem) &&
         binary.getType()->isIntegerType();
}

bool isFixedIn(const Expr &divisor, const Stmt &loop, const Variables &scope) {
  return allOf<ArraySubscriptExpr>(&divisor).empty() &&
         llvm::all_of(allOf<DeclRefExpr>(&divisor), [&](const DeclRefExpr *use) {
           const VarDecl *variable = variableOf(use);
           return !variable || (!scope.program.mayChange(&loop, variable) &&
                                !scope.isDeclaredIn(variable, &loop));
         });
}

/// Declares `quotient`, which is exact for every dividend of its type. The method is Granlund and
/// Montgomery's.
std::string preparation(const std::string &quotient, const std::string &divisor, QualType type,
                        const std::string &typeName, const Variables &scope) {
  const bool wide = scope.ast.getTypeSize(type) > 32;
  const StringRef word = wide ? "unsigned long long" : "unsigned";
  const std::string shift = freshName("shift", scope);
  const std::string factor = freshName("factor", scope);
  const std::string value = freshName("dividend", scope);
  const std::string size = freshName("magnitude", scope);
  const std::string high = freshName("high", scope);
  const StringRef multiply = wide ? "__umul64hi" : "__umulhi";
  const std::string head =
      text("const int {0} = {1} - {2}({3} - 1);\n"
           "const {4} {5} = ((({6} << {0}) - {3}) << {1}) / {3} + 1;\n"
           "const auto {7} = [=]({8} {9}) -> {8} {{\n",
           shift, wide ? 64 : 32, wide ? "__clzll" : "__clz", divisor, word, factor,
           wide ? "(unsigned __int128)1" : "1ull", quotient, typeName, value);
  // Only an unsigned dividend is large enough for the sum to overflow.
  if (!type->isSignedIntegerType())
    return head + text("  const {0} {1} = {2}({3}, {4});\n"
                       "  return {5} == 0 ? {3} : ((({3} - {1}) >> 1) + {1}) >> ({5} - 1);\n};",
                       word, high, multiply, value, factor, shift);
  return head + text("  const {0} {1} = {2} < 0 ? 0 - ({0}){2} : {2};\n"
                     "  const {0} {3} = ({4}({1}, {5}) + {1}) >> {6};\n"
                     "  return {2} < 0 ? 0 - {3} : {3};\n};",
                     word, size, value, high, multiply, factor, shift);
}

/// Moves `loop` out to the one ahead of which the reciprocal is prepared.
std::optional<Fix> prepared(const Finding &finding, const Placed &inner, const Stmt *&loop,
                            const RewriteContext &context) {
  const SourceEditor &source = context.source;
  const Variables &scope = context.variablesOf(*inner.function);
  const auto all = allOf<BinaryOperator>(loop);
  const auto reported = llvm::find_if(all, [&](const BinaryOperator *binary) {
    return divides(*binary) && source.placeOf(binary->getOperatorLoc()) == finding.where;
  });
  if (reported == all.end() || !isFixedIn(*(*reported)->getRHS(), *loop, scope))
    return std::nullopt;
  const QualType type = (*reported)->getType();
  const Expr &divisor = *(*reported)->getRHS();
  const Stmt *around = inner.parents.front();
  for (const auto [index, parent] : llvm::enumerate(inner.parents))
    if (isLoop(*parent) && isFixedIn(divisor, *parent, scope))
      std::tie(loop, around) = std::pair(parent, inner.parents[index + 1]);
  const auto whole = source.rangeOfStatement(*loop);
  const std::string written = operandText(divisor, source);
  if (!whole || written.empty() || !isa<CompoundStmt>(around) || context.ast.getTypeSize(type) > 64)
    return std::nullopt;

  const std::string quotient = freshName("quotient", scope);
  const std::string rest = freshName("rest", scope);
  // An outer division comes first, and so does its call.
  std::map<unsigned, std::string> openings;
  Fix fix{"multiply by a prepared reciprocal, if the divisor is positive", Safety::Manual};
  bool needsRest = false;
  for (const BinaryOperator *binary : allOf<BinaryOperator>(loop)) {
    const auto left = source.rangeOf(binary->getLHS()->getSourceRange());
    const auto own = source.rangeOf(binary->getSourceRange());
    if (!divides(*binary) || operandText(*binary->getRHS(), source) != written || !left || !own ||
        !ASTContext::hasSameType(binary->getType(), type))
      continue;
    needsRest |= binary->getOpcode() == BO_Rem;
    openings[left->begin] += (binary->getOpcode() == BO_Rem ? rest : quotient) + "(";
    fix.edits.push_back(TextRange{own->file, left->end, own->end}.replacedBy(")"));
  }
  for (const auto &[offset, calls] : openings)
    fix.edits.push_back({whole->file, offset, 0, calls});
  const std::string name = typeText(type.getCanonicalType(), context.ast);
  std::string lines = preparation(quotient, written, type, name, scope);
  if (needsRest)
    lines += text("\nconst auto {0} = [=]({1} {2}) -> {1} {{ return {2} - {3}({2}) * {4}; };", rest,
                  name, freshName("dividend", scope), quotient, written);
  const auto [first, others] = StringRef(lines).split('\n');
  fix.edits.push_back(whole->before(first.str() + onNewLines(others, *whole, source) +
                                    source.newline(*whole) + source.indentOf(*whole)));
  return fix;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  // OpenCL C has no lambdas.
  const auto loops = finding.rule == kSimtIntegerDivision && context.dialect != Dialect::OpenCl
                         ? context.loopsAt(finding.where)
                         : std::vector<Placed>();
  const Stmt *loop = nullptr;
  if (auto fix = agreed(loops, [&](const Placed &each) {
        loop = each.statement;
        return prepared(finding, each, loop, context);
      }))
    candidates.push_back(clearing(finding, std::move(*fix), *loop, *loops.back().function, context,
                                  "the loop no longer divides by it"));
}

const Registered<Rewrite> kRewrite({"prepare-divisor", propose});

} // namespace
} // namespace lanelint::gpu
