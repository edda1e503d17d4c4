// Suggests adding up a warp's or a block's values ahead of one atomicAdd.
#include "clang-plugin/rewrites/gpu/Kernel.h"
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

/// A warp that is not whole keeps its own updates, so this is right under any guard.
std::optional<Fix> byWarp(const AtomicUpdate &update, const ContentionFacts &facts,
                          const std::set<Shape> &blocks, const RewriteContext &context) {
  const bool rowsAreWarps =
      llvm::all_of(blocks, [&](const Shape &block) { return block[0] % facts.warpSize == 0; });
  // What the lanes share in one block, they may not in a narrower one.
  if (context.dialect != Dialect::Cuda || !facts.alwaysUniform ||
      (!rowsAreWarps && blocks.size() > 1))
    return std::nullopt;
  const std::string step = context.source.indentStep(update.range);
  const std::string thread =
      rowsAreWarps ? "threadIdx.x"
                   : "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)";
  const std::string lines = text("{0}{1} {2} = {3};\n"
                                 "{0}const bool {4} = __activemask() == 0xffffffff;\n"
                                 "{0}for (int {5} = 16; {4} && {5} > 0; {5} /= 2)\n"
                                 "{0}{0}{2} += __shfl_down_sync(0xffffffff, {2}, {5});\n"
                                 "{0}if (!{4} || {6} % 32 == 0)\n"
                                 "{0}{0}atomicAdd({7}, {2});\n}",
                                 step, update.type, freshName("part", update.scope), update.value,
                                 freshName("whole", update.scope),
                                 freshName("distance", update.scope), thread, update.address);
  return Fix{
      "add up each warp's values first, if its lanes always share the address; the sum rounds "
      "differently",
      Safety::Manual,
      {update.range.replacedBy("{" + onNewLines(lines, update.range, context.source))}};
}

/// Every thread must reach the barriers, so they go around the whole body.
std::optional<Fix> byBlock(const AtomicUpdate &update, const Kernel &kernel,
                           const std::set<Shape> &blocks, const RewriteContext &context) {
  const SourceEditor &source = context.source;
  const auto first = source.rangeOfStatement(*kernel.body().body_front());
  const auto last = source.rangeOfStatement(*kernel.body().body_back());
  const auto address = source.rangeOf(update.call.getArg(0)->getSourceRange());
  const bool fixed =
      llvm::all_of(allOf<DeclRefExpr>(update.call.getArg(0)), [&](const DeclRefExpr *use) {
        const VarDecl *variable = variableOf(use);
        return variable && !variable->isLocalVarDecl() &&
               !context.mayChange(&kernel.body(), variable);
      });
  if (context.dialect == Dialect::Ascend || !first || !last || !address || !fixed ||
      llvm::any_of(blocks, [](const Shape &block) { return block[0] != volume(block); }) ||
      !allOf<ReturnStmt>(&kernel.body()).empty())
    return std::nullopt;
  const std::string own = freshName("gathered", update.scope);
  const std::string step = source.indentStep(*first);
  return Fix{"gather the block's sum in shared memory first",
             Safety::Manual,
             {first->before(text("__shared__ {0} {1};", update.type, own) +
                            onNewLines(text("if (threadIdx.x == 0)\n{0}{1} = 0;\n__syncthreads();",
                                            step, own),
                                       *first, source) +
                            source.newline(*first) + source.indentOf(*first)),
              address->replacedBy("&" + own),
              endOfLine(*last, source)
                  .after(onNewLines(
                      text("__syncthreads();\nif (threadIdx.x == 0)\n{0}atomicAdd({1}, {2});", step,
                           update.address, own),
                      *first, source))}};
}

std::optional<AtomicUpdate> updateAt(const Placed &found, const RewriteContext &context) {
  if (!isCallOf(found.statement, "atomicAdd"))
    return std::nullopt;
  const SourceEditor &source = context.source;
  const auto &call = *cast<CallExpr>(found.statement);
  const auto range = source.rangeOfStatement(call);
  if (!range || call.getNumArgs() != 2 || !call.getType()->isArithmeticType() ||
      call.getArg(0)->HasSideEffects(context.ast, false))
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
      return byWarp(*update, *facts, blocks, context);
    return update && kernel ? byBlock(*update, *kernel, blocks, context) : std::nullopt;
  });
  if (fix)
    candidates.push_back(clearing(
        finding, std::move(*fix), facts->byBlock ? *function.getBody() : *found.front().statement,
        function, context,
        facts->byBlock ? "one global update for each block" : "one update for each whole warp"));
}

const Registered<Rewrite> kRewrite({"reduce-before-atomic", propose});

} // namespace
} // namespace lanelint::gpu
