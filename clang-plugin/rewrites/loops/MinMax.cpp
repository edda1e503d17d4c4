// Puts fmin or fmax in the place of a comparison that keeps a floating-point extreme.
#include "clang-plugin/rewrites/loops/Extremum.h"
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

class MinMax : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return InPlace; }

protected:
  void plan(Site &site) const override {
    // GCC calls the library for these, which is slower than the comparison.
    if (site.context.isGcc || site.nest.levels.size() > 1)
      return;
    Writer &write = site.write;
    std::string body;
    std::set<std::string> functions;
    for (const auto &[index, step] : llvm::enumerate(site.loop.steps)) {
      const std::optional<Extremum> found = extremumOf(step, site.nest);
      const std::string call =
          found && found->others.empty() && !StringRef(write.spell(step)).contains("//") &&
                  !StringRef(write.spell(step)).contains("/*")
              ? write.extreme(found->largest, found->target->getType(),
                              variableOf(found->target)->getName().str(), write.spell(found->value))
              : "";
      if (call.empty()) {
        body += write.step(site.loop, index);
        continue;
      }
      functions.insert(found->largest ? "fmax" : "fmin");
      const bool endsInBrace = StringRef(write.spell(step)).ends_with("}");
      body += write.step(site.loop, index,
                         {{step, text("{0} = {1}{2}", variableOf(found->target)->getName(), call,
                                      endsInBrace ? ";" : "")}});
    }
    if (!functions.empty())
      site.offer(text("use {0}, which may treat NaN and the sign of zero differently",
                      listed(std::vector(functions.begin(), functions.end()))),
                 write.block(write.header(site.loop), body), Safety::Unsafe);
  }
};

const Rewrites::Add<MinMax> kRegistration("min-max", "");

} // namespace
} // namespace lanelint::loops
