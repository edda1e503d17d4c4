#include "clang-plugin/rewrites/loops/LoopRewrite.h"

#include "clang-plugin/ast/Rounding.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Dependences are tested for each pair of accesses.
constexpr size_t kMostAccesses = 160;

/// Whether some loop in these lines of the region is vectorized, or has become a call.
bool vectorizesWithin(std::pair<unsigned, unsigned> lines, const FixTrial &trial) {
  return llvm::any_of(trial.after.loops, [&](const LoopRecord &loop) {
    const unsigned line = loop.where.line - trial.region.begin.line;
    return (loop.vectorized || loop.reason.is(Reason::BecameLibraryCall)) &&
           trial.region.contains(loop.where) && line >= lines.first && line <= lines.second;
  });
}

} // namespace

Site::Site(const Finding &found, const RewriteContext &rewriting, const Stmt &statement,
           const Variables &known)
    : finding(found), context(rewriting), variables(known), nest(statement, known),
      loop(nest.top()), dependences(nest), write(nest) {}

bool Site::isPlainLoop() {
  return nest.levels.size() == 1 && nest.unknown.empty() && dependences.isModelled();
}

bool Site::canForget(const VarDecl *scalar) const {
  return variables.isDeadAfter(scalar, loop.loop) && variables.valueBefore(scalar, loop.loop) &&
         variables.isDeclaredIn(scalar, variables.function.getBody());
}

Candidate *Site::offer(std::string title, const std::string &code, Safety safety) {
  const std::optional<Writer::Replacement> made = write.replace(code);
  if (!made)
    return nullptr;
  Fix fix{std::move(title), safety, {made->edit}};
  if (safety == Safety::Safe && !roundsAlike(loop.loop, variables)) {
    fix.title += ", which lets the compiler round differently";
    fix.safety = Safety::Unsafe;
  }
  Candidate &added = offer(std::move(fix));
  if (hasUnseenInstances(variables.function, context))
    addPromise(added.fix, kLikeInstances);
  added.confirm = [vectorizes = added.confirm, bulk = made->bulk](const FixTrial &trial) {
    return llvm::all_of(bulk, [&](const auto &lines) { return vectorizesWithin(lines, trial); })
               ? vectorizes(trial)
               : std::nullopt;
  };
  return &added;
}

Candidate &Site::offer(Fix fix) {
  const std::string promise = dependences.promised();
  if (!promise.empty()) {
    fix.title += ", provided that " + promise;
    fix.safety = std::max(fix.safety, Safety::Unsafe);
  }
  if (write.needsMathLibrary())
    addPromise(fix, "the program is linked with -lm");
  Candidate &added =
      offered.emplace_back(context.candidate(*loop.loop, variables.function, std::move(fix)));
  added.confirm = vectorizesMore(added.region);
  added.promotes = added.fix.safety != Safety::Manual;
  if (finding.rule == kSimdNotVectorized)
    added.promotedRule =
        llvm::any_of(nest.accesses, [&](const Access &a) { return !a.isContiguousIn(*a.level); })
            ? kSimdStridedAccess
            : kSimdDependence;
  return added;
}

Rewrite::Propose forLoops(void (*plan)(Site &), const Stmt *(*nestAround)(const Placed &)) {
  return [=](const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
    const bool atAccess = finding.rule == kSimdStridedAccess || finding.rule == kSimdAosLayout;
    if (finding.rule.processor() != Processor::Cpu || finding.rule == kSimdMissingTail ||
        finding.rule == kSimdMisalignedAccess)
      return;
    std::optional<std::vector<Candidate>> common;
    for (const Placed &placed : context.loopsAt(finding.where)) {
      const Stmt *statement = nestAround ? nestAround(placed) : placed.statement;
      // The finding may be for a library's loop, which stands at its call.
      if (!statement ||
          (!atAccess && context.source.placeOf(placed.statement->getBeginLoc()) != finding.where))
        return;
      Site site(finding, context, *statement, context.variablesOf(*placed.function));
      if (site.nest.accesses.size() <= kMostAccesses && !site.loop.steps.empty())
        plan(site);
      if (!common) {
        common = std::move(site.offered);
        continue;
      }
      std::vector<Candidate> kept;
      for (const Candidate &candidate : *common)
        for (const Candidate &other : site.offered)
          if (other.fix.edits == candidate.fix.edits && other.flags == candidate.flags)
            kept.push_back(other.fix.safety > candidate.fix.safety ? other : candidate);
      common = std::move(kept);
    }
    if (common)
      llvm::append_range(candidates, *common);
  };
}

} // namespace lanelint::loops
