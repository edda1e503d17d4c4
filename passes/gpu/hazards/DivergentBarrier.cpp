// simt-divergent-barrier: not every thread that must reach a barrier, shuffle or vote does.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

using Kind = SyncFault::Kind;
using Instead = SyncFault::Instead;

/// The hardware counts out a thread that has ended, so a return is a fault only if its work is
/// missed. Empty where there is nothing to say.
std::optional<Level> levelFor(const SyncFault &fault) {
  if (fault.kind == Kind::Unnamed)
    return Level::Error;
  if (fault.kind != Kind::Absent)
    return Level::Warning;
  if (fault.balanced)
    return Level::Note;
  if (fault.instead == Instead::Waits || fault.unwrittenRead)
    return Level::Error;
  if (fault.readsAbsent || (fault.nested && (fault.isBarrier || fault.instead == Instead::Works)))
    return Level::Warning;
  return fault.isBarrier ? std::optional(Level::Note) : std::nullopt;
}

std::string nameOf(const SyncFault &fault) {
  if (!fault.name.empty())
    return quote(fault.name);
  return fault.isBarrier ? "this barrier" : "this warp operation";
}

std::string nameDivergence(const SyncFault &fault) {
  const bool isLoop = fault.statement && fault.statement->kind == Statement::Kind::Loop;
  if (fault.statement && !isLoop && !fault.statement->condition.empty())
    return text("'{0}' at {1}", fault.statement->condition, fault.divergence.brief());
  return text("the {0} at {1}", isLoop ? "loop" : "branch", fault.divergence.brief());
}

std::string message(const SyncFault &fault) {
  switch (fault.kind) {
  case Kind::Unnamed:
    return text("the mask of {0} leaves out lanes that call it", nameOf(fault));
  case Kind::NoSuchLane:
    return text("{0} reads from lanes that the block does not have", nameOf(fault));
  case Kind::ByData:
    return text("each thread's own data decides whether it reaches {0}", nameOf(fault));
  case Kind::Absent:
    break;
  }
  return fault.isBarrier ? text("not every thread of the block reaches {0}", nameOf(fault))
                         : text("the mask of {0} names lanes that do not reach it", nameOf(fault));
}

std::string consequence(const SyncFault &fault, const Vocabulary &words) {
  if (fault.balanced)
    return "it waits at another barrier, which the hardware accepts but the language does not";
  if (fault.instead == Instead::Waits)
    return "it goes on to wait somewhere else";
  if (fault.readsAbsent)
    return fault.isBarrier
               ? text("the others then read {0} that nobody has written", words.sharedMemory)
               : text("thread {0} reads an undefined value from it", indexName(fault.other));
  return fault.instead == Instead::Works && fault.nested
             ? "it goes on working while the others wait"
             : "it ends, and the hardware counts it out";
}

std::vector<std::string> evidence(const SyncFault &fault, const Vocabulary &words) {
  const std::string masks =
      text("the mask is {0:x8} and the lanes that come are {1:x8}", fault.mask, fault.active);
  const std::string sizes = withSizes(fault.witness);
  if (fault.kind == Kind::ByData)
    return {
        text("{0} can differ between the threads that wait for each other", nameDivergence(fault))};
  if (fault.kind == Kind::Unnamed)
    return {sizes + masks};
  if (fault.kind == Kind::NoSuchLane)
    return {text("thread {0} reads an undefined value: {1}", indexName(fault.other), masks)};
  return {fault.isBarrier
              ? text("{0}{1} parts the block, and {2} {3} it", sizes, nameDivergence(fault),
                     counted(fault.absent, "thread"), fault.absent == 1 ? "misses" : "miss")
              : text("{0}{1} parts the warp: {2}", sizes, nameDivergence(fault), masks),
          text("{0} stays away, and {1}", threadName(fault.witness), consequence(fault, words))};
}

const char *advise(const SyncFault &fault) {
  if (fault.kind == Kind::Unnamed)
    return "name every calling lane in the mask, or let only the lanes that it names make the call";
  if (fault.kind == Kind::NoSuchLane)
    return "launch whole warps, and give the surplus lanes a neutral value";
  if (!fault.isBarrier)
    return "let the whole warp make the call, with a neutral value in idle lanes, or take the mask "
           "from '__ballot_sync' before the branch";
  if (fault.statement && fault.statement->kind == Statement::Kind::Loop)
    return "give all threads of the block the same number of iterations, and guard only the work";
  return "let every thread reach the barrier, and guard only the work before and after it";
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  FindingsByCause byCause(findings.all);
  for (const SyncFault &fault : kernel.hazards->syncFaults) {
    const std::optional<Level> level = levelFor(fault);
    if (!level)
      continue;
    const Location &where = fault.frames.front().where;
    Finding finding{.level = std::min(*level, levelOf(fault.witness, kernel)),
                    .where = where,
                    .message = message(fault),
                    .evidence = evidence(fault, kernel.words),
                    .facts = fault};
    addContext(finding, kernel, fault.frames);
    if (fault.unwrittenRead)
      addRelatedLine(finding, fault.unwrittenRead);
    finding.advice.emplace_back(advise(fault));
    byCause.add(
        text("{0} {1}", (fault.divergence ? fault.divergence : where).brief(), fault.isBarrier),
        std::move(finding));
  }
}

const Registered<KernelRule> kRule({kSimtDivergentBarrier, check});

} // namespace
} // namespace lanelint
