// Gives the literals and the math functions of float expressions their forms for floats.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

bool isDouble(QualType type) { return type->isSpecificBuiltinType(BuiltinType::Double); }

/// Adds the edits for one expression. False if it has a double that is neither a literal nor the
/// library's result.
bool narrow(const Expr *expression, const RewriteContext &context, std::set<Edit> &edits) {
  expression = expression->IgnoreParenImpCasts();
  if (!isDouble(expression->getType()))
    return true;
  const auto addSuffix = [&](SourceLocation token) {
    const auto range = token.isMacroID() ? std::nullopt : context.source.rangeOf(token);
    if (range)
      edits.insert(range->after("f"));
    return range.has_value();
  };
  if (const auto *literal = dyn_cast<FloatingLiteral>(expression)) {
    const double size = std::abs(literal->getValueAsApproximateDouble());
    return (size == 0 || (size >= std::numeric_limits<float>::min() &&
                          size <= std::numeric_limits<float>::max())) &&
           addSuffix(literal->getLocation());
  }
  const auto inner = [&](const Stmt *part) { return narrow(cast<Expr>(part), context, edits); };
  if (const auto *call = dyn_cast<CallExpr>(expression)) {
    const auto *name = dyn_cast<DeclRefExpr>(bare(call->getCallee()));
    const auto isFloating = [](const Expr *argument) {
      return bare(argument)->getType()->isFloatingType();
    };
    // An overload follows its arguments, unless one is an integer.
    return name && isInLibrary(*calleeOf(call)) &&
           hasNameLike(calleeOf(call), "r?sqrt|cbrt|exp(2|10|m1)?|log(2|10|1p)?|pow|a?(sin|cos|tan)"
                                       "h?|atan2|erfc?|fabs|fmin|fmax|floor|ceil|hypot") &&
           llvm::all_of(call->arguments(), inner) &&
           ((llvm::all_of(call->arguments(), isFloating) && name->hasQualifier()) ||
            (!name->hasQualifier() && addSuffix(name->getLocation())));
  }
  const auto *binary = dyn_cast<BinaryOperator>(expression);
  return (isa<UnaryOperator, ConditionalOperator>(expression) ||
          (binary && !binary->isAssignmentOp())) &&
         (!isa<UnaryOperator>(expression) || cast<UnaryOperator>(expression)->isArithmeticOp()) &&
         llvm::all_of(expression->children(), inner);
}

/// Narrows each double expression on a line whose result goes back to a float, or is only compared.
void narrowLine(const Location &line, const RewriteContext &context, std::set<Edit> &edits) {
  for (const FunctionDecl *function : context.functionsAt(line))
    walk(function->getBody(), [&](const Stmt &node, ArrayRef<const Stmt *>) {
      const SourceSpan span = context.source.spanOf(node.getSourceRange());
      const auto *conversion = dyn_cast<CastExpr>(&node);
      const auto *binary = dyn_cast<BinaryOperator>(&node);
      std::vector<const Expr *> parts;
      if (conversion && conversion->getCastKind() == CK_FloatingCast &&
          !isDouble(conversion->getType()))
        parts = {conversion->getSubExpr()};
      else if (binary && (binary->isComparisonOp() || binary->isCompoundAssignmentOp()) &&
               isDouble(binary->getRHS()->getType()) &&
               llvm::any_of(std::array{binary->getLHS(), binary->getRHS()}, [](const Expr *side) {
                 return bare(side)->getType()->isSpecificBuiltinType(BuiltinType::Float);
               }))
        parts = {binary->getLHS(), binary->getRHS()};
      // In a template, another instantiation may work on doubles.
      std::set<Edit> own;
      if (!parts.empty() && span.begin.line <= line.line && line.line <= span.end.line &&
          !function->isTemplateInstantiation() &&
          configurableTypesOf(&node, context.variablesOf(*function)).empty() &&
          llvm::all_of(parts, [&](const Expr *part) { return narrow(part, context, own); }))
        edits.merge(own);
      return true;
    });
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const std::vector<const FunctionDecl *> functions = context.functionsAt(finding.where);
  if (finding.rule != kSimtDoublePrecision || functions.empty() ||
      context.dialect == Dialect::OpenCl)
    return;
  std::set<Edit> edits;
  narrowLine(finding.where, context, edits);
  for (const Location &line : finding.related)
    narrowLine(line, context, edits);
  if (edits.empty())
    return;
  Candidate made = clearing(finding,
                            {"use literals and functions for floats, which changes rounding, if "
                             "every value on the way fits the range of a float",
                             Safety::Unsafe,
                             {edits.begin(), edits.end()}},
                            *functions.front()->getBody(), *functions.front(), context,
                            "no work on doubles is left");
  made.scope.clear();
  candidates.push_back(std::move(made));
}

const Registered<Rewrite> kRewrite({"float-literals", propose});

} // namespace
} // namespace lanelint::gpu
