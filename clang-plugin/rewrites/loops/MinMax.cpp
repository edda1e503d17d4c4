// Puts fmin or fmax in the place of a comparison that keeps a floating-point extreme.
#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// The same statement with fmin or fmax, to stand in its place; empty if it keeps no extreme.
std::string asExtreme(const Stmt *statement, Site &site) {
  const std::optional<Extremum> found = extremumOf(statement, site.nest);
  if (!found || !found->others.empty())
    return "";
  const std::string old = site.write.spell(statement);
  const std::string name = variableOf(found->target)->getName().str();
  const std::string call =
      site.write.extreme(found->largest, *found->target, name, site.write.spell(found->value));
  if (call.empty() || site.write.hasComment(statement))
    return "";
  return text("{0} = {1}{2}", name, call, old.ends_with('}') ? ";" : "");
}

void plan(Site &site) {
  // GCC calls the library for these, which is slower than the comparison.
  if (site.context.isGcc || site.nest.levels.size() > 1)
    return;
  Writer &write = site.write;
  std::string body;
  std::set<std::string> functions;
  for (const auto &[index, step] : llvm::enumerate(site.loop.steps)) {
    const std::string call = asExtreme(step, site);
    body += write.step(site.loop, index, call.empty() ? Changes() : Changes{{step, call}});
    if (!call.empty())
      functions.insert(extremumOf(step, site.nest)->largest ? "fmax" : "fmin");
  }
  if (functions.empty())
    return;
  const std::string title = text("use {0}, which may treat NaN and the sign of zero differently",
                                 listed(std::vector(functions.begin(), functions.end())));
  site.offer(title, write.block(write.header(site.loop), body), Safety::Unsafe);

  // LLVM vectorizes such a loop over an index, but not over an iterator.
  const auto *ranged = dyn_cast<CXXForRangeStmt>(site.loop.loop);
  if (!ranged || !isContainer(ranged->getRangeInit()->getType()) || !site.isPlainLoop() ||
      !isa<DeclRefExpr, MemberExpr>(ranged->getRangeInit()))
    return;
  const VarDecl *element = ranged->getLoopVariable();
  const std::string declared =
      site.context.source.text(SourceRange(element->getBeginLoc(), element->getLocation()));
  const std::string range = write.spell(ranged->getRangeInit());
  const std::string index = write.fresh("i");
  if (!declared.empty() && element->getName() != range)
    site.offer(title,
               write.block(text("for (std::size_t {0} = 0; {0} < {1}.size(); ++{0})", index, range),
                           text("{0} = {1}[{2}];\n", declared, range, index) + body),
               Safety::Unsafe);
}

const Registered<Rewrite> kRewrite({"min-max", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
