// Adds up a warp's or a block's values ahead of one atomicAdd.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/rewrites/gpu/Elements.h"
#include "core/Text.h"
#include "passes/gpu/rules/RewriteFacts.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

struct AtomicUpdate {
  const CallExpr &call;
  const Variables &scope;
  TextRange range;
  std::string address;
  std::string value;
  std::string type;
};

/// Whether all threads of a block get the same value, by the text alone.
bool isUniform(const Expr *expression, const Variables &scope) {
  return isRepeatable(expression, scope) && isKernel(scope.function) &&
         llvm::none_of(gridValuesIn(expression, scope),
                       [](GridValue value) { return value.kind == GridValue::ThreadIndex; }) &&
         llvm::all_of(allOf<DeclRefExpr>(expression), [&](const DeclRefExpr *use) {
           const VarDecl *variable = variableOf(use);
           return !variable || !variable->isLocalVarDecl() || !variable->hasLocalStorage() ||
                  scope.definitionOf(variable);
         });
}

/// A warp that is not whole, or whose addresses differ, keeps its own updates. So this is right
/// under any guard.
std::optional<Fix> byWarp(const AtomicUpdate &update, const RewriteContext &context) {
  const Variables &scope = update.scope;
  const bool sharesAddress = isUniform(update.call.getArg(0), scope);
  if (context.dialect != Dialect::Cuda || !canShuffle(update.call.getType(), context.ast) ||
      !isRepeatable(update.call.getArg(0), scope) || scope.jumps)
    return std::nullopt;
  const Kernel kernel = Kernel::of(scope.function, context);
  const bool rowsAreWarps = isKernel(scope.function) && kernel.likelyHasWholeWarps();
  const std::string step = context.source.indentStep(update.range);
  const std::string sum = freshName("sum", scope);
  const std::string lane =
      rowsAreWarps ? "threadIdx.x % 32"
                   : "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32";
  const std::string add = text("atomicAdd({0}, {1});", update.address, sum);
  const std::string summed = butterfly(sum, "", kWarpLanes, kAllLanes, step, kernel) +
                             text("if ({0} == 0) {1}", lane, add);
  std::string lines = text("{0} {1} = {2};\n", update.type, sum, update.value);
  const std::string address = freshName("address", scope);
  if (!sharesAddress)
    lines += text("const auto {0} = (unsigned long long)({1});\n", address, update.address);
  const bool inBody = scope.parentOf(&update.call) == scope.function.getBody();
  const auto indented = [&](StringRef code) {
    return step + llvm::join(llvm::split(code.rtrim(), '\n'), "\n" + step) + "\n";
  };
  if (inBody && sharesAddress && rowsAreWarps &&
      allOf<ReturnStmt>(scope.function.getBody()).empty())
    lines += summed;
  else
    lines += text("if (__activemask() == {0}{1}) {{\n{2}} else {{\n{3}}", kAllLanes,
                  sharesAddress ? ""
                                : text(" && __all_sync({0}, {1} == __shfl_sync({0}, {1}, 0))",
                                       kAllLanes, address),
                  indented(summed), indented(add));
  Fix fix{"add up each warp's values first",
          Safety::Safe,
          {update.range.replacedBy(
              "{" + onNewLines(indented(lines) + "}", update.range, context.source))}};
  if (update.call.getType()->isFloatingType()) {
    fix.title += ", which changes rounding";
    fix.safety = Safety::Unsafe;
  }
  if (rowsAreWarps)
    addPromise(fix, "every block has whole warps along x");
  // A lane could otherwise count on its own update having been made.
  addPromise(fix, "the kernel does not read the total");
  return fix;
}

/// Every thread must reach the barriers, so they go around the whole body.
std::optional<Fix> byBlock(const AtomicUpdate &update, const Kernel &kernel,
                           const std::set<Shape> &blocks, const RewriteContext &context) {
  const SourceEditor &source = context.source;
  const auto first = source.rangeOfStatement(*kernel.body().body_front());
  const auto last = source.rangeOfStatement(*kernel.body().body_back());
  const auto address = source.rangeOf(update.call.getArg(0)->getSourceRange());
  const auto elements = elementsIn(&update.call, update.scope);
  // Nothing else in the kernel may reach the total, which it would now find without the block's
  // part.
  const bool fixed =
      elements && isUniform(update.call.getArg(0), update.scope) &&
      update.scope.usesIn(elements->front().array, nullptr).size() == 1 &&
      llvm::none_of(allOf<DeclRefExpr>(update.call.getArg(0)),
                    [](const DeclRefExpr *use) {
                      return variableOf(use) && variableOf(use)->isLocalVarDecl();
                    }) &&
      elementsIn(update.call.getArg(0), update.scope).value_or(std::vector<Element>(1)).empty();
  if (context.dialect == Dialect::Ascend || !first || !last || !address || !fixed ||
      update.scope.jumps ||
      llvm::any_of(blocks, [](const Shape &block) { return block[0] != volume(block); }) ||
      !allOf<ReturnStmt>(&kernel.body()).empty())
    return std::nullopt;
  const std::string own = freshName("gathered", update.scope);
  const std::string step = source.indentStep(*first);
  return Fix{
      text("gather the block's sum in shared memory first{0}, if every block has one dimension, "
           "and if the kernel does not read the total",
           update.call.getType()->isFloatingType() ? ", which changes rounding" : ""),
      Safety::Unsafe,
      {first->before(
           text("__shared__ {0} {1};", update.type, own) +
           onNewLines(text("if (threadIdx.x == 0)\n{0}{1} = 0;\n__syncthreads();", step, own),
                      *first, source) +
           source.newline(*first) + source.indentOf(*first)),
       address->replacedBy("&" + own),
       endOfLine(*last, source)
           .after(onNewLines(
               text("__syncthreads();\nif (threadIdx.x == 0 && {2} != 0)\n{0}atomicAdd({1}, {2});",
                    step, update.address, own),
               *first, source))}};
}

std::optional<AtomicUpdate> updateAt(const Placed &found, const RewriteContext &context) {
  if (!isCallOf(found.statement, "atomicAdd"))
    return std::nullopt;
  const SourceEditor &source = context.source;
  const auto &call = *cast<CallExpr>(found.statement);
  const auto range = source.rangeOfStatement(call);
  if (!range || call.getNumArgs() != 2 || !call.getType()->isArithmeticType() ||
      call.getArg(0)->HasSideEffects(context.ast, false) || !isInLibrary(*calleeOf(&call)) ||
      !standsAlone(&call, context.variablesOf(*found.function)) ||
      !context.preprocessing.isMovable(call.getSourceRange()) ||
      source.text(*range).contains("//") || source.text(call.getArg(0)->getSourceRange()).empty() ||
      source.text(call.getArg(1)->getSourceRange()).empty())
    return std::nullopt;
  const QualType element = bare(call.getArg(0))->getType()->getPointeeType();
  return AtomicUpdate{call,
                      context.variablesOf(*found.function),
                      *range,
                      source.text(call.getArg(0)->getSourceRange()),
                      source.text(call.getArg(1)->getSourceRange()),
                      typeText(element.isNull() ? call.getType() : element, *found.function)};
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<ContentionFacts>(&finding.facts);
  const auto found = facts ? context.expressionsAt(finding.where) : std::vector<Placed>();
  if (found.empty())
    return;
  const FunctionDecl &function = *found.front().function;
  const std::set<Shape> blocks = blocksRunning(function, context);
  const auto kernel = Kernel::of(finding, context);
  if (blocks.empty())
    return;
  auto fix = agreed(found, [&](const Placed &each) -> std::optional<Fix> {
    const auto update = updateAt(each, context);
    if (update && !facts->byBlock)
      return byWarp(*update, context);
    return update && kernel ? byBlock(*update, *kernel, blocks, context) : std::nullopt;
  });
  if (fix && hasUnseenInstances(function, context))
    addPromise(*fix, kLikeInstances);
  if (fix)
    candidates.push_back(clearing(
        finding, std::move(*fix), facts->byBlock ? *function.getBody() : *found.front().statement,
        function, context,
        facts->byBlock ? "one global update for each block" : "one update for each whole warp"));
}

const Registered<Rewrite> kRewrite({"reduce-before-atomic", propose});

} // namespace
} // namespace lanelint::gpu
