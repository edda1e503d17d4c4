// Lets the compiler reorder the floating-point sums and products of one loop.
#include "clang-plugin/rewrites/Rewrite.h"

namespace lanelint {

using namespace clang;

namespace {

class Reassociate : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
    if (finding.rule != "simd-reduction" || context.isGcc)
      return;
    const std::vector<Placed> loops = context.loopsAt(finding.where);
    if (loops.empty() || isa<DoStmt>(loops.front().statement))
      return;
    const SourceEditor &source = context.source;
    const Stmt &loop = *loops.front().statement;
    const Stmt &body = *llvm::to_vector(loop.children()).back();
    const auto whole = source.rangeOfStatement(loop);
    const auto inner = source.rangeOfStatement(body);
    if (!whole || !inner || loop.getBeginLoc().isMacroID())
      return;
    const std::string outerLine = source.newline(*whole) + source.indentOf(*whole);
    const std::string innerLine = outerLine + source.indentStep(*whole);
    const std::string pragma = "#pragma clang fp reassociate(on)";
    Fix fix{"let this loop's arithmetic be reordered, which changes rounding", Safety::Unsafe};
    if (isa<CompoundStmt>(body)) {
      const StringRef rest = source.text(*inner).drop_front();
      const StringRef line = rest.take_until([](char c) { return c == '\r' || c == '\n'; });
      const bool endsLine = line.trim().empty() || line.ltrim().starts_with("//");
      const unsigned blanks = line.size() - line.ltrim().size();
      fix.edits = {
          endsLine ? Edit{inner->file, inner->begin + 1 + static_cast<unsigned>(line.size()), 0,
                          innerLine + pragma}
                   : Edit{inner->file, inner->begin + 1, blanks, innerLine + pragma + innerLine}};
    } else {
      const StringRef head = source.text({whole->file, whole->begin, inner->begin});
      const unsigned headEnd = whole->begin + head.rtrim().size();
      const bool endsInComment = !head.rtrim().ends_with(')');
      fix.edits = {{inner->file, headEnd, inner->begin - headEnd,
                    (endsInComment ? outerLine : " ") + "{" + innerLine + pragma + innerLine},
                   inner->after(outerLine + "}")};
    }
    Candidate &added =
        candidates.emplace_back(context.candidate(loop, *loops.front().function, std::move(fix)));
    added.confirm = vectorizesMore(added.region);
  }
};

const Rewrites::Add<Reassociate> kRegistration("reassociate", "");

} // namespace
} // namespace lanelint
