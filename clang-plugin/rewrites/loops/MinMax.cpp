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
  site.offer("use " + listed(std::vector(functions.begin(), functions.end())),
             write.block(write.header(site.loop), body),
             "may treat NaN and the sign of zero differently");
}

const Registered<Rewrite> kRewrite({"min-max", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
