#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Dependences are tested for each pair of accesses.
constexpr size_t kMostAccesses = 160;

bool usesStrictAliasing(const Build &build) {
  for (const StringRef flag : llvm::reverse(build.clangFlags))
    if (flag == "-fno-strict-aliasing" || flag == "-relaxed-aliasing" ||
        flag == "-fstrict-aliasing")
      return flag == "-fstrict-aliasing";
  return true;
}

} // namespace

Site::Site(const Finding &found, const RewriteContext &rewriting, const Stmt &statement,
           const Variables &known)
    : finding(found), context(rewriting), variables(known), nest(statement, known),
      loop(nest.top()), dependences(nest, context, usesStrictAliasing(context.build)),
      write(context.source, nest) {}

bool Site::isPlainLoop() {
  return nest.levels.size() == 1 && nest.unknown.empty() && dependences.isModelled();
}

bool Site::canForget(const VarDecl *scalar) const {
  return variables.isDeadAfter(scalar, loop.loop) && variables.valueBefore(scalar, loop.loop) &&
         variables.isDeclaredIn(scalar, variables.function.getBody());
}

Candidate *Site::offer(std::string title, const std::string &code, Safety safety) {
  const std::optional<Edit> edit = write.replace(code);
  return edit ? &offer({std::move(title), safety, {*edit}}) : nullptr;
}

Candidate &Site::offer(Fix fix) {
  const std::string promise = dependences.promised();
  if (!promise.empty()) {
    fix.title += ", provided that " + promise;
    fix.safety = std::max(fix.safety, Safety::Unsafe);
  }
  Candidate &added =
      offered.emplace_back(context.candidate(*loop.loop, variables.function, std::move(fix)));
  added.confirm = vectorizesMore(added.region);
  added.promotes = added.fix.safety != Safety::Manual;
  if (finding.rule == "simd-not-vectorized")
    added.promotedRule =
        llvm::any_of(nest.accesses, [&](const Access &a) { return !a.isContiguousIn(*a.level); })
            ? "simd-strided-access"
            : "simd-dependence";
  return added;
}

bool keepsNames(const Site &site) {
  std::map<StringRef, std::vector<const VarDecl *>> named;
  anyWithin(site.loop.loop, [&](const Stmt &node) {
    if (const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(cast<Expr>(&node)) : nullptr)
      named[variable->getName()].push_back(variable);
    return false;
  });
  const auto isInner = [&](const VarDecl *v) {
    return site.variables.isDeclaredIn(v, site.loop.body);
  };
  return llvm::all_of(llvm::make_second_range(named), [&](const auto &variables) {
    return llvm::all_of(variables, isInner) || llvm::all_equal(variables);
  });
}

void LoopRewrite::propose(const Finding &finding, const RewriteContext &context,
                          std::vector<Candidate> &candidates) const {
  const bool atAccess = finding.rule == "simd-strided-access" || finding.rule == "simd-aos-layout";
  if (!finding.rule.starts_with("simd-") || finding.rule == "simd-missing-tail" ||
      finding.rule == "simd-misaligned-access")
    return;
  std::optional<std::vector<Candidate>> agreed;
  for (const Placed &placed : context.loopsAt(finding.where)) {
    const Stmt *statement = nestAround(placed);
    // The finding may be for a library's loop, which stands at its call.
    if (!statement ||
        (!atAccess && context.source.placeOf(placed.statement->getBeginLoc()) != finding.where))
      return;
    const Variables variables(*placed.function);
    Site site(finding, context, *statement, variables);
    if (site.nest.accesses.size() <= kMostAccesses && !site.loop.steps.empty())
      plan(site);
    if (!agreed) {
      agreed = std::move(site.offered);
      continue;
    }
    std::vector<Candidate> kept;
    for (const Candidate &candidate : *agreed)
      for (const Candidate &other : site.offered)
        if (other.fix.edits == candidate.fix.edits && other.flags == candidate.flags)
          kept.push_back(other.fix.safety > candidate.fix.safety ? other : candidate);
    agreed = std::move(kept);
  }
  if (agreed)
    llvm::append_range(candidates, *agreed);
}

} // namespace lanelint::loops
