// Suggests passing a transposed store through a shared tile, so that lanes run along y for it.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

constexpr unsigned kBanks = 32;

/// The last statement of a block, or the statement itself.
const Stmt *lastOf(const Stmt *statement) {
  const auto *block = dyn_cast<CompoundStmt>(statement);
  return block && !block->body_empty() ? block->body_back() : statement;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtUncoalescedAccess ? Kernel::of(finding, context) : std::nullopt;
  const auto block = kernel ? kernel->block() : std::nullopt;
  if (!kernel || !block || (*block)[1] < 2 || (*block)[2] != 1 || kernel->cooperates() ||
      !allOf<ReturnStmt>(&kernel->body()).empty())
    return;
  const SourceEditor &source = context.source;
  const VarDecl *x = kernel->indexOn('x').second;
  const VarDecl *y = kernel->indexOn('y').second;
  const Stmt *last = lastOf(&kernel->body());
  const auto *guard = dyn_cast<IfStmt>(last);
  const auto *store =
      dyn_cast<BinaryOperator>(guard && !guard->getElse() ? lastOf(guard->getThen()) : last);
  if (!x || !y || !store || store->getOpcode() != BO_Assign ||
      source.placeOf(store->getBeginLoc()) != finding.where)
    return;
  // The second half works out x and y anew, and nothing else.
  for (const Stmt *part : {static_cast<const Stmt *>(store->getLHS()),
                           static_cast<const Stmt *>(guard ? guard->getCond() : nullptr)})
    for (const DeclRefExpr *use : allOf<DeclRefExpr>(part))
      if (const VarDecl *variable = variableOf(use); variable && variable != x && variable != y &&
                                                     !isa<ParmVarDecl>(variable) &&
                                                     !constantOf(use, context.ast))
        return;
  const auto body = source.rangeOfStatement(kernel->body());
  const auto first = source.rangeOfStatement(*kernel->body().body_front());
  const auto end = source.rangeOfStatement(*last);
  const auto target = source.rangeOf(store->getLHS()->getSourceRange());
  if (!body || !first || !end || !target)
    return;
  const auto [width, height, depth] = *block;
  const std::string tile = freshName("tile", kernel->variables());
  const std::string thread = freshName("thread", kernel->variables());
  const std::string step = source.indentStep(*body);
  const Vocabulary &words = context.words;
  const std::string second =
      text("{9};\n{{\n{0}const int {1} = {11} * {2} + {10};\n"
           "{0}const int {4} = {12} * {2} + {1} / {3}, {5} = {13} * {3} + {1} % {3};\n"
           "{0}{6}{7} = {8}[{1} % {3}][{1} / {3}];\n}",
           step, thread, width, height, x->getName(), y->getName(),
           guard ? text("if ({0}) ", source.text(guard->getCond()->getSourceRange())) : "",
           source.text(*target), tile, words.barrier, words.threadIndex[0], words.threadIndex[1],
           words.blockIndex[0], words.blockIndex[1]);
  Fix fix{
      text("pass the values through a shared tile, for {0} blocks", shapeName(*block)),
      Safety::Manual,
      {first->before(text("{7} {0} {1}[{2}][{3} + {4}];{5}{6}",
                          typeText(store->getType(), context.ast), tile, height, width,
                          width % kBanks == 0 ? std::max(1U, kBanks / height) : 0,
                          source.newline(*first), source.indentOf(*first), words.sharedKeyword)),
       target->replacedBy(text("{0}[{1}][{2}]", tile, words.threadIndex[1], words.threadIndex[0])),
       endOfLine(*end, source).after(onNewLines(second, *end, source))}};
  fix.code = excerpt(*body, fix.edits, source);
  candidates.push_back(kernel->cheaper(std::move(fix), Space::Global));
}

const Registered<Rewrite> kRewrite({"stage-tile", propose});

} // namespace
} // namespace lanelint::gpu
