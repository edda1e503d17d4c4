#include "clang-plugin/rewrites/loops/LoopRewrite.h"

#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Rounding.h"

#include <llvm/ADT/SmallVectorExtras.h>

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

Site::Site(const Finding &found, const RewriteContext &rewriting, const Model &model)
    : finding(found), context(rewriting), variables(model.nest.variables), nest(model.nest),
      loop(nest.top()), dependences(nest), write(model.write) {}

bool Site::isPlainLoop() {
  return nest.levels.size() == 1 && nest.unknown.empty() && dependences.isModelled();
}

bool Site::canForget(const VarDecl *scalar) const {
  return variables.isDeadAfter(scalar, loop.loop) && variables.valueBefore(scalar, loop.loop) &&
         variables.isDeclaredIn(scalar, variables.function.getBody());
}

std::vector<Edit> Site::undeclare(ArrayRef<const VarDecl *> scalars) const {
  const SourceEditor &source = context.source;
  const std::vector<Word> words =
      context.preprocessing.wordsOf(variables.function.getBody()->getSourceRange());
  const auto isUnused = [&](const Decl *declared) {
    const auto *scalar = dyn_cast<VarDecl>(declared);
    return llvm::is_contained(scalars, scalar) && !variables.isDeclaredIn(scalar, loop.loop) &&
           variables.usesIn(scalar, nullptr) == variables.usesIn(scalar, loop.loop) &&
           llvm::none_of(words,
                         [&](const Word &word) {
                           return word.isInSharingClause && word.text == scalar->getName();
                         }) &&
           (!scalar->hasInit() || scalar->getInit()->isEvaluatable(nest.ast));
  };
  std::vector<Edit> edits;
  for (const DeclStmt *statement : allOf<DeclStmt>(variables.function.getBody())) {
    std::optional<TextRange> range = source.rangeOfStatement(*statement);
    if (!range || !isa<CompoundStmt>(variables.parentOf(statement)) ||
        llvm::none_of(statement->decls(), isUnused) ||
        !context.preprocessing.isMovable(statement->getSourceRange()))
      continue;
    if (llvm::all_of(statement->decls(), isUnused)) {
      // A macro that is empty in this build may start it.
      const StringRef before = source.contents(range->file).take_front(range->begin).rtrim();
      if (!source.startsLine(*range) && !before.ends_with('{') && !before.ends_with(';'))
        continue;
      // A line of its own goes with it.
      const StringRef lead = source.newline(*range) == "\n" ? "\n" : "\r\n";
      if (source.startsLine(*range) &&
          source.contents(range->file).substr(range->end).starts_with(lead)) {
        range->begin -= source.indentOf(*range).size();
        range->end += lead.size();
      }
      edits.push_back(range->replacedBy(""));
      continue;
    }
    // The first declarator holds the type, and stays.
    for (const auto [before, declared] :
         llvm::zip(statement->decls(), llvm::drop_begin(statement->decls()))) {
      const auto from = source.rangeOf(before->getSourceRange());
      const auto to = source.rangeOf(declared->getSourceRange());
      if (from && to && isUnused(declared))
        edits.push_back(TextRange{from->file, from->end, to->end}.replacedBy(""));
    }
  }
  return edits;
}

Candidate *Site::offer(std::string action, const std::string &code, StringRef change) {
  const std::optional<Writer::Replacement> made = write.replace(code);
  if (!made)
    return nullptr;
  Candidate::Step step{.action = std::move(action), .promises = promises(), .bulk = made->bulk};
  if (!change.empty() || !roundsAlike(loop.loop, variables))
    step.changes.emplace_back(change.empty() ? kChangesRounding : change);
  // A root has one kind of error, so its order does not show.
  if (llvm::any_of(allOf<CallExpr>(loop.loop), [](const CallExpr *call) {
        return onlySetsErrno(*call) && !hasNameLike(calleeOf(call), "sqrt[fl]?");
      }))
    step.changes.emplace_back("may leave another error in errno");
  if (hasUnseenInstances(variables.function, context))
    step.promises.emplace_back(kLikeInstances);
  if (!write.assumedMacros().empty())
    step.promises.push_back(text("no build makes {0} stand for other data",
                                 listed(llvm::map_to_vector(write.assumedMacros(), quote))));
  Candidate &added =
      add({step.title(),
           step.changes.empty() && step.promises.empty() ? Safety::Safe : Safety::Unsafe,
           {made->edit}});
  added.step = std::move(step);
  added.confirm = [vectorizes = added.confirm, bulk = made->bulk](const FixTrial &trial) {
    return llvm::all_of(bulk, [&](const auto &lines) { return vectorizesWithin(lines, trial); })
               ? vectorizes(trial)
               : std::nullopt;
  };
  return &added;
}

std::vector<std::string> Site::promises() const {
  std::vector<std::string> all;
  if (std::string promise = dependences.promised(); !promise.empty())
    all.push_back(std::move(promise));
  if (write.needsMathLibrary())
    all.emplace_back("the program is linked with -lm");
  return all;
}

Candidate &Site::offer(Fix fix) {
  if (const std::vector<std::string> all = promises(); !all.empty()) {
    fix.title += ", provided that " + listed(all);
    fix.safety = std::max(fix.safety, Safety::Unsafe);
  }
  return add(std::move(fix));
}

Candidate &Site::add(Fix fix) {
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

std::string independencePragma(bool forGcc) {
  return forGcc ? "#if defined(__GNUC__) && !defined(__clang__)\n#pragma GCC ivdep\n#endif\n"
                : "#ifdef __clang__\n#pragma clang loop vectorize(assume_safety)\n#endif\n";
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
      std::shared_ptr<const Model> &model = context.models[statement];
      if (!model)
        model = std::make_shared<Model>(*statement, context.variablesOf(*placed.function));
      Site site(finding, context, *model);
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
