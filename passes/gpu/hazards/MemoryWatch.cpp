#include "passes/gpu/hazards/MemoryWatch.h"

#include "passes/gpu/evaluator/Valuation.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;

MemoryWatch::MemoryWatch(const Program &program, const LaunchPoint &launch)
    : program_(program), evidence_(program.accesses.size()) {
  for (const ParameterId &id : make_first_range(launch.arguments))
    arrays_[AddressSpace::objectOf(Executor::baseOf(id))] = id;
}

void MemoryWatch::step(const Program::Step &step, LaneMask active, LaneMask sure, LaneMask likely,
                       const LaneValue &address, const ThreadId &first) {
  const MemoryOperation &operation = program_.accesses[step.access].operation;
  AccessEvidence &found = evidence_[step.access];
  found.unknowns |= address.unknowns;
  if (!address.exact()) {
    found.inexact = true;
    return;
  }
  const auto addressOf = [&](unsigned lane) {
    const std::uint64_t bits = address.bits[lane] + operation.offset;
    return operation.sharedOffset ? AddressSpace::inShared(bits) : bits;
  };
  const std::uint64_t sample = addressOf(firstLane(active));
  const Region region = AddressSpace::regionOf(sample);
  if (region != Region::Global && region != Region::Shared)
    return;
  const auto *variable = dyn_cast_or_null<GlobalVariable>(program_.memory.placeOf(sample).object);
  const std::uint64_t placed = variable ? program_.memory.sharedOffsetOf(*variable) : 0;
  const auto array = arrays_.find(AddressSpace::objectOf(sample));
  if (!found.array && array != arrays_.end())
    found.array = array->second;
  const std::uint64_t start =
      found.array ? Executor::baseOf(*found.array) + Valuer::kAllocationStart : 0;

  // The compiler takes apart what it does not know to be aligned, such as a copy of bytes.
  const bool isSplit = isa<LoadInst, StoreInst>(step.instruction) && step.memory &&
                       step.memory->align.value() < step.memory->bytes;
  found.threads += laneCount(sure);
  found.likelyThreads += laneCount(likely);
  forEachLane(active, [&](unsigned lane) {
    const std::uint64_t at = addressOf(lane);
    const bool isSure = hasLane(sure, lane);
    if (hasLane(likely, lane) && isPowerOf2_32(operation.bytes) && !isSplit) {
      const std::uint64_t remainder = (at + placed) % operation.bytes;
      found.remainders |= std::uint64_t{1} << (remainder % 64);
      if (remainder != 0 && (!found.misplaced || (found.misplaced->block == first.block &&
                                                  first.number + lane < found.misplaced->number))) {
        found.misplaced = {first.block, first.number + lane};
        found.misplacedAddress = at + placed;
      }
    }
    if (region == Region::Shared)
      return;
    if (found.array && AddressSpace::objectOf(at) == AddressSpace::objectOf(start)) {
      const auto end = static_cast<std::int64_t>(at + operation.bytes - start);
      found.possibleReach = std::max(found.possibleReach, end);
      if (isSure && end > found.reach) {
        found.reach = end;
        found.furthest = {first.block, first.number + lane};
      }
    } else {
      found.inexact = true;
    }
  });
}

} // namespace lanelint
