#include "passes/gpu/ReportRows.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/Intensity.h"
#include "passes/gpu/rules/KernelRule.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

/// What a kernel does that the figures leave out; empty if nothing.
std::string blindSpots(const Function &kernel, const Trace &usual) {
  std::set<std::string> spots;
  if (usual.outOfSteps)
    spots.emplace("the later iterations of loops past the evaluator's limit");
  for (const Instruction &instruction : instructions(kernel)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call)
      continue;
    const Function *callee = call->getCalledFunction();
    if (hasUnmodelledAccess(*call))
      spots.insert("textures, bulk copies or whole-tile accesses");
    else if (isa<MemIntrinsic>(call))
      spots.insert("long block copies");
    else if (call->isIndirectCall())
      spots.insert("calls through pointers");
    else if (callee && callee->getName().starts_with("_Z") && !call->doesNotAccessMemory())
      spots.insert(text("what '{0}' does", functionName(callee->getName())));
  }
  return spots.empty() ? "" : "left out: " + listed(to_vector_of<std::string>(spots));
}

/// One row for each place, whichever calls led to it.
void addAccessRecords(const KernelSummary &kernel, Report &report) {
  std::map<std::tuple<Location, Space, AccessOp, unsigned, std::string, std::string>, AccessRecord>
      rows;
  for (const AccessSummary &access : kernel.accesses) {
    const Location &where = access.frames.front().where;
    const std::string expression = access.site ? access.site->text : access.array;
    AccessRecord &row =
        rows.try_emplace({where, access.space, access.op, access.bytes, expression, access.reason},
                         AccessRecord{where, kernel.name, expression, access.space, access.op,
                                      access.bytes, 0, std::nullopt, access.reason, kernel.launch,
                                      kernel.target->name})
            .first->second;
    row.requests += access.requests;
    if (!access.figures)
      continue;
    Figures mean = row.figures.value_or(Figures());
    mean.actual += (access.figures->actual + access.coupledCost - mean.actual) * access.requests /
                   row.requests;
    mean.ideal += (access.figures->ideal - mean.ideal) * access.requests / row.requests;
    row.figures = mean;
    const Picture picture = pictureOf(access.witness, *kernel.target);
    if (!row.picture || picture.actual > row.picture->actual)
      row.picture = picture;
  }
  // An unrolled loop leaves a remainder that the assumed sizes never enter.
  std::set<std::tuple<Location, AccessOp>> reached;
  for (const AccessRecord &row : make_second_range(rows))
    if (row.requests > 0)
      reached.emplace(row.where, row.op);
  for (AccessRecord &row : make_second_range(rows))
    if (row.requests > 0 || !reached.contains({row.where, row.op}))
      report.accesses.push_back(std::move(row));
}

void addBranchRecords(const KernelSummary &kernel, Report &report) {
  for (const auto [block, traced] :
       zip(kernel.control.program->blocks, kernel.control.trace->blocks)) {
    const std::vector<LaneMask> &ways = traced.firstWays;
    const Location where = kernel.source->place(*block.block->getTerminator());
    if (const Statement *statement = ways.empty() ? nullptr : kernel.source->deciding(where))
      report.branches.push_back({statement->where, kernel.name, pictureOf(ways, *kernel.target)});
  }
}

/// Empty if the estimate holds for the launch as it is.
std::string whyTimeIsUnknown(const KernelSummary &kernel) {
  const Trace &trace = *kernel.memory.trace;
  if (kernel.target->rates.source == Rates::Source::Borrowed)
    return text("no rates are on record for {0}", kernel.target->name);
  if (!kernel.gridBlocks || kernel.blockIsGuessed)
    return "the size of the launch is not known";
  if (!kernel.assumedTrips.empty() || any_of(trace.accesses, [](const AccessTrace &access) {
        return access.unknowns != 0 || access.gather != Gather::None;
      }))
    return "a size that the kernel is given is not known";
  return whyWorkIsUnknown(*kernel.memory.program, trace);
}

void addTime(const KernelSummary &kernel, KernelRecord &record) {
  const Estimate own = estimate(*kernel.workload);
  const Rates &rates = kernel.target->rates;
  record.bound = kernel.gridBlocks ? own.bound() : estimate(kernel.workload->filled()).bound();
  record.timeReason = whyTimeIsUnknown(kernel);
  if (!record.timeReason.empty())
    return;
  record.microseconds = own.time;
  if (rates.source == Rates::Source::Published)
    record.timeReason =
        text("it rests on the published rates of the {0}, which was not measured", rates.board);
}

} // namespace

void addRecords(const KernelSummary &kernel, Report &report) {
  addAccessRecords(kernel, report);
  addBranchRecords(kernel, report);
  KernelRecord record{.name = kernel.name,
                      .where = kernel.facts->where,
                      .block = kernel.block,
                      .sharedBytes = kernel.sharedBytes,
                      .launch = kernel.launch,
                      .assumptions = kernel.assumptions,
                      .reason = blindSpots(kernel.control.program->function, *kernel.memory.trace),
                      .gpu = kernel.target->name,
                      .resources = kernel.resources,
                      .intensity = kernel.intensity,
                      .blockIsGuessed = kernel.blockIsGuessed};
  for (const AccessSummary &access : kernel.accesses)
    for (const std::string &assumption : access.assumptions)
      if (!is_contained(record.assumptions, assumption))
        record.assumptions.push_back(assumption);
  addTime(kernel, record);
  if (kernel.target->unmeasured)
    record.assumptions.push_back(caveatOf(*kernel.target));
  report.kernels.push_back(std::move(record));
}

} // namespace lanelint
