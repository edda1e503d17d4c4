#include "passes/gpu/evaluator/Executor.h"

#include "passes/gpu/evaluator/Gathers.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;
using Kind = Builtin::Kind;

namespace {

/// The lane that a shuffle reads, as PTX defines it. `packed` holds the segment mask and the clamp.
unsigned shuffleSource(Kind kind, unsigned lane, unsigned distance, unsigned packed,
                       unsigned laneBits) {
  distance &= laneBits;
  // In a wider warp, PTX's last lane stands for the last one.
  constexpr unsigned kLastLane = 31;
  if ((packed & laneBits) == kLastLane)
    packed |= laneBits;
  const unsigned segment = (packed >> 8) & laneBits;
  const unsigned limit = (lane & segment) | (packed & laneBits & ~segment);
  if (kind == Kind::ShuffleUp)
    return lane >= limit + distance ? lane - distance : lane;
  unsigned source = (lane & segment) | (distance & ~segment);
  if (kind != Kind::ShuffleIndex)
    source = kind == Kind::ShuffleDown ? lane + distance : lane ^ distance;
  return source <= limit ? source : lane;
}

std::optional<std::uint64_t> bitsOf(const Constant &constant) {
  if (const auto *number = dyn_cast<ConstantInt>(&constant);
      number && integerWidth(*number->getType()) != 0)
    return number->getZExtValue();
  if (const auto *real = dyn_cast<ConstantFP>(&constant);
      real && (real->getType()->isFloatTy() || real->getType()->isDoubleTy()))
    return real->getValue().bitcastToAPInt().getZExtValue();
  if (isa<UndefValue, ConstantPointerNull>(constant))
    return 0;
  return std::nullopt;
}

} // namespace

Executor::Executor(const Program &program, const LaunchPoint &launch, const Target &target,
                   Trace &trace)
    : program_(program), launch_(launch), target_(target), trace_(trace), lanes_(target.warpSize),
      arithmetic_(lanes_), registers_(program.slotCount), lastAddress_(program.accesses.size()) {
  for (const Value *input : program.inputs)
    setInput(*input, registers_[program.slots.at(input)]);
}

std::uint64_t Executor::baseOf(ParameterId id) {
  return AddressSpace::someGlobal(token(id.index, id.offset));
}

void Executor::fill(LaneValue &value, std::uint64_t bits) const {
  value.reset();
  std::fill_n(value.bits.begin(), lanes_, bits);
}

void Executor::fillUnknown(LaneValue &value, Doubt doubt, bool uniform) {
  value.reset(Knowledge::Opaque, doubt);
  ++serial_;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    value.bits[lane] = token(serial_, uniform ? 0 : lane);
}

void Executor::setInput(const Value &input, LaneValue &value) {
  const auto *parameter = dyn_cast<Argument>(&input);
  if (const auto *constant = dyn_cast<Constant>(&input))
    setConstant(*constant, value);
  else if (isa<AllocaInst>(input) || (parameter && parameter->hasByValAttr()))
    fill(value, program_.memory.addressOf(input));
  else if (!parameter || !readParameter({parameter->getArgNo(), 0}, *input.getType(), value))
    fillUnknown(value, Doubt::Parameter, /*uniform=*/true);
}

void Executor::setConstant(const Constant &constant, LaneValue &value) {
  if (const auto bits = bitsOf(constant)) {
    fill(value, *bits);
    return;
  }
  const auto *expression = dyn_cast<ConstantExpr>(&constant);
  const Value *pointer = expression && expression->getOpcode() == Instruction::PtrToInt
                             ? expression->getOperand(0)
                             : &constant;
  APInt offset(64, 0);
  if (pointer->getType()->isPointerTy())
    pointer = pointer->stripAndAccumulateConstantOffsets(program_.function.getDataLayout(), offset,
                                                         /*AllowNonInbounds=*/true);
  if (isa<GlobalVariable>(pointer))
    fill(value, (program_.memory.addressOf(*pointer) + offset.getZExtValue()) &
                    maskTrailingOnes<std::uint64_t>(integerWidth(*constant.getType())));
  else
    fillUnknown(value, Doubt::Parameter, /*uniform=*/true);
}

bool Executor::readParameter(ParameterId id, const Type &type, LaneValue &value) {
  const auto found = launch_.arguments.find(id);
  if (found == launch_.arguments.end())
    return false;
  const LaunchPoint::Argument &argument = found->second;
  const unsigned width = integerWidth(type);
  const unsigned ownWidth = argument.bytes * 8;
  const auto bits = argument.value ? encode(*argument.value, type) : std::nullopt;
  if (!bits)
    return false;
  fill(value, type.isPointerTy() && *bits != 0 ? baseOf(id) + *bits : *bits);
  value.unknowns = argument.unknowns;
  if (!type.isPointerTy() && width > ownWidth) {
    // A struct that is copied may be read two fields at a time.
    LaneValue rest;
    if (!readParameter({id.index, id.offset + argument.bytes},
                       *Type::getIntNTy(type.getContext(), width - ownWidth), rest))
      return false;
    fill(value, (*bits & maskTrailingOnes<std::uint64_t>(ownWidth)) | rest.bits[0] << ownWidth);
    value.unknowns = argument.unknowns | rest.unknowns;
  }
  return true;
}

LaneMask Executor::startWarp(const Shape &blockIndex, unsigned warp) {
  blockIndex_ = blockIndex;
  warp_ = warp;
  private_.clear();
  std::ranges::fill(lastAddress_, 0);
  const unsigned fast = launch_.lanesAlongY ? 1 : 0;
  LaneMask present = 0;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    unsigned thread = warp * lanes_ + lane;
    present |= static_cast<LaneMask>(thread < volume(launch_.block)) << lane;
    for (const unsigned axis : {fast, 1 - fast, 2U}) {
      threadIndex_[axis][lane] = thread % launch_.block[axis];
      thread /= launch_.block[axis];
    }
  }
  return present;
}

bool Executor::testsOptionalPointer(const Program::Step &step, LaneMask active) const {
  // A witness of a fault needs a way that is sure to be taken.
  if (!isa<ICmpInst>(step.instruction) ||
      !isa<ConstantPointerNull>(step.instruction->getOperand(1)) ||
      program_.goal == Program::Goal::Hazards)
    return false;
  const std::uint64_t object =
      AddressSpace::objectOf(registers_[step.operands.front()].bits[firstLane(active)]);
  return any_of(launch_.arguments, [&](const auto &each) {
    return each.second.mayBeNull && AddressSpace::objectOf(baseOf(each.first)) == object;
  });
}

void Executor::run(const Program::Step &step, LaneMask active, double weight) {
  if (step.memory) {
    runMemory(step, *step.memory, active, weight);
    return;
  }
  if (step.result == kNone)
    return;
  LaneValue &result = registers_[step.result];
  if (isa<GetElementPtrInst>(step.instruction)) {
    computeAddress(step, active, result);
  } else if (testsOptionalPointer(step, active)) {
    fillUnknown(result, Doubt::Parameter, /*uniform=*/true);
  } else if (step.builtin.kind != Kind::Pure) {
    runBuiltin(step, active, result);
    arithmetic_.settle(result, *step.instruction->getType(), active);
  } else {
    SmallVector<const LaneValue *, 4> operands;
    for (const Slot slot : step.operands)
      operands.push_back(&registers_[slot]);
    arithmetic_.compute(*step.instruction, operands, active, result);
  }
}

void Executor::computeAddress(const Program::Step &step, LaneMask active, LaneValue &result) {
  const LaneValue &base = registers_[step.operands.front()];
  result.reset();
  result.inherit(base);
  result.strayLanes = base.strayLanes;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    result.bits[lane] = base.bits[lane] + step.offset;
  for (const auto [slot, index] : zip(drop_begin(step.operands), step.indices)) {
    const LaneValue &value = registers_[slot];
    result.inherit(value);
    const unsigned width = value.opaque() ? 64 : index.width;
    for (unsigned lane = 0; lane < lanes_; ++lane)
      result.bits[lane] += SignExtend64(value.bits[lane], width) * index.scale;
    if (index.extent != 0 && value.exact())
      forEachLane(active, [&](unsigned lane) {
        if (value.bits[lane] >= index.extent)
          result.strayLanes |= LaneMask{1} << lane;
      });
  }
}

void Executor::runBuiltin(const Program::Step &step, LaneMask active, LaneValue &result) {
  const unsigned axis = step.builtin.axis;
  switch (step.builtin.kind) {
  case Kind::ThreadIndex:
    result.reset();
    result.bits = threadIndex_[axis];
    break;
  case Kind::BlockIndex:
    fill(result, blockIndex_[axis]);
    break;
  case Kind::BlockSize:
    fill(result, launch_.block[axis]);
    break;
  case Kind::GridSize:
    fill(result, launch_.grid[axis]);
    break;
  case Kind::WarpIndex:
    fill(result, warp_);
    break;
  case Kind::WarpSize:
    fill(result, lanes_);
    break;
  case Kind::ActiveLanes:
    fill(result, active);
    break;
  case Kind::LaneIndex:
  case Kind::LanesBelow:
    result.reset();
    for (unsigned lane = 0; lane < lanes_; ++lane)
      result.bits[lane] =
          step.builtin.kind == Kind::LaneIndex ? lane : maskTrailingOnes<LaneMask>(lane);
    break;
  case Kind::ShuffleIndex:
  case Kind::ShuffleUp:
  case Kind::ShuffleDown:
  case Kind::ShuffleXor:
    shuffle(step, active, result);
    break;
  case Kind::Ballot:
  case Kind::VoteAny:
  case Kind::VoteAll:
    vote(step, active, result);
    break;
  case Kind::Uniform:
    fillUnknown(result, Doubt::UniformData, /*uniform=*/true);
    break;
  case Kind::Pure:
  case Kind::Unknown:
    fillUnknown(result, Doubt::Unmodelled, /*uniform=*/false);
    break;
  }
}

std::optional<unsigned> Executor::sourceOf(const Program::Step &step, unsigned lane) const {
  if (!step.builtin.isShuffle())
    return std::nullopt;
  const LaneValue &distance = registers_[step.operands[step.builtin.first + 1]];
  const LaneValue &packed = registers_[step.operands[step.builtin.first + 2]];
  if (!distance.exact() || !packed.exact())
    return std::nullopt;
  return shuffleSource(step.builtin.kind, lane, distance.bits[lane], packed.bits[lane], lanes_ - 1);
}

void Executor::shuffle(const Program::Step &step, LaneMask active, LaneValue &result) {
  const auto operand = [&](unsigned index) -> const LaneValue & {
    return registers_[step.operands[step.builtin.first + index]];
  };
  const LaneValue &value = operand(0);
  const LaneValue &distance = operand(1);
  if (!distance.exact() || !operand(2).exact()) {
    const bool broadcast =
        step.builtin.kind == Kind::ShuffleIndex && isUniform(distance.bits, active);
    fillUnknown(result, Doubt::Unmodelled, broadcast);
    return;
  }
  result.reset();
  result.inherit(value);
  result.unknowns |= distance.unknowns;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const unsigned source = sourceOf(step, lane).value_or(lane);
    result.bits[lane] = value.bits[hasLane(active, source) ? source : lane];
  }
}

void Executor::vote(const Program::Step &step, LaneMask active, LaneValue &result) {
  const LaneValue &predicate = registers_[step.operands[step.builtin.first]];
  if (!predicate.exact()) {
    fillUnknown(result, Doubt::UniformData, /*uniform=*/true);
    return;
  }
  LaneMask ayes = 0;
  forEachLane(active, [&](unsigned lane) { ayes |= predicate.bits[lane] << lane; });
  const LaneValue &members = registers_[step.operands[step.builtin.mask]];
  const bool grouped =
      step.builtin.waits == Builtin::Waits::Lanes && members.exact() &&
      step.instruction->getOperand(step.builtin.mask)->getType()->getIntegerBitWidth() >= lanes_;
  result.reset();
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const LaneMask voters = grouped ? active & members.bits[lane] : active;
    const LaneMask votes = ayes & voters;
    const bool carried = step.builtin.kind == Kind::VoteAny ? votes != 0 : votes == voters;
    result.bits[lane] = step.builtin.kind == Kind::Ballot ? votes : static_cast<LaneMask>(carried);
  }
  result.unknowns = predicate.unknowns;
}

void Executor::runMemory(const Program::Step &step, const MemoryOperation &operation,
                         LaneMask active, double weight) {
  const LaneValue &address = registers_[step.operands.front()];
  // A pointer that came out of memory or went through an integer shows its origin only now.
  const Region region = address.opaque() || step.origin == Region::Shared
                            ? step.origin
                            : AddressSpace::regionOf(address.bits[firstLane(active)]);
  if (step.access != kNone && program_.goal == Program::Goal::Accesses &&
      (region == Region::Global || region == Region::Shared) && (active & operation.lanes) != 0)
    record(step, region, active & operation.lanes, weight);
  if (step.operands.size() > 1 && region == Region::Private)
    private_.store(address, operation.bytes, registers_[step.operands[1]], active);
  if (step.result == kNone)
    return;
  LaneValue &result = registers_[step.result];
  if (operation.op == AccessOp::Atomic) {
    fillUnknown(result, Doubt::Unmodelled, /*uniform=*/false);
  } else if (region != Region::Private ||
             !private_.load(address, operation.bytes, active, result)) {
    load(step, region, active, result);
  }
  arithmetic_.settle(result, *step.instruction->getType(), active);
}

void Executor::load(const Program::Step &step, Region region, LaneMask active, LaneValue &result) {
  const LaneValue &address = registers_[step.operands.front()];
  if (region == Region::Private) {
    const auto place = program_.memory.placeOf(address.bits[firstLane(active)]);
    const auto *parameter = dyn_cast_or_null<Argument>(place.object);
    const bool uniform = address.exact() && parameter && isUniform(address.bits, active);
    if (!uniform)
      fillUnknown(result, Doubt::Unmodelled, /*uniform=*/false);
    else if (!readParameter({parameter->getArgNo(), static_cast<std::uint64_t>(place.offset)},
                            *step.instruction->getType(), result))
      fillUnknown(result, Doubt::Parameter, /*uniform=*/true);
    return;
  }
  if (address.exact() && loadFromTable(step, active, result))
    return;
  // Lanes that read one address get one value. If there are only a few addresses, as when each
  // row of a block reads its own, the data does not belong to single lanes.
  constexpr unsigned kFewGroups = 2;
  unsigned groups = 0;
  std::uint64_t last = 0;
  forEachLane(active, [&](unsigned lane) {
    groups += address.bits[lane] != std::exchange(last, address.bits[lane]) ? 1 : 0;
  });
  result.reset(Knowledge::Opaque, groups > kFewGroups ? Doubt::LaneData : Doubt::GroupData);
  if (address.doubt == Doubt::Unmodelled)
    result.doubt = Doubt::Unmodelled;
  ++serial_;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    result.bits[lane] = token(serial_, address.bits[lane]);
}

bool Executor::loadFromTable(const Program::Step &step, LaneMask active, LaneValue &result) {
  const LaneValue &address = registers_[step.operands.front()];
  bool known = true;
  forEachLane(active, [&](unsigned lane) {
    const auto place = known ? program_.memory.placeOf(address.bits[lane]) : AddressSpace::Place();
    const auto *table = dyn_cast_or_null<GlobalVariable>(place.object);
    const Constant *entry =
        table && table->isConstant() && table->hasDefinitiveInitializer()
            ? ConstantFoldLoadFromConst(const_cast<Constant *>(table->getInitializer()),
                                        step.instruction->getType(), APInt(64, place.offset),
                                        table->getDataLayout())
            : nullptr;
    const auto bits = entry ? bitsOf(*entry) : std::nullopt;
    known = bits.has_value();
    result.bits[lane] = bits.value_or(0);
  });
  result.reset();
  result.inherit(address);
  return known;
}

void Executor::recordRowUse(const WarpRequest &request, LaneMask strayLanes) {
  const std::uint64_t first = request.addresses[firstLane(request.active)];
  const AddressSpace::Place place = program_.memory.placeOf(first);
  const auto *variable = dyn_cast_or_null<GlobalVariable>(place.object);
  // An address is often computed ahead of the guard that keeps stray lanes from using it.
  if (variable && (strayLanes & request.active) != 0)
    trace_.crossedRows.insert(variable);
  Type *row = variable ? variable->getValueType() : nullptr;
  while (row && row->isArrayTy() && row->getArrayElementType()->isArrayTy())
    row = row->getArrayElementType();
  const std::uint64_t rowBytes =
      row && row != variable->getValueType()
          ? variable->getDataLayout().getTypeAllocSize(row).getFixedValue()
          : 0;
  if (rowBytes == 0)
    return;
  std::uint64_t &used = trace_.usedRowBytes[variable];
  forEachLane(request.active, [&](unsigned lane) {
    used =
        std::max(used, (request.addresses[lane] - first + place.offset) % rowBytes + request.bytes);
  });
}

void Executor::record(const Program::Step &step, Region region, LaneMask active, double weight) {
  const LaneValue &address = registers_[step.operands.front()];
  const MemoryOperation &operation = program_.accesses[step.access].operation;
  AccessTrace &trace = trace_.accesses[step.access];
  trace.space = region == Region::Shared ? Space::Shared : Space::Global;
  trace.requests += weight;
  trace.lanes += weight * laneCount(active);
  trace.unknowns |= address.unknowns;
  if (laneCount(active) > 1 && isUniform(address.bits, active))
    trace.uniformRequests += weight;
  const LaneBits *addresses = &address.bits;
  GatheredAddresses gathered;
  if (address.opaque()) {
    if (region == Region::Global && trace.doubt == Doubt::None)
      gathered =
          guessAddresses(*operation.address, program_, registers_, active, target_.lineBytes);
    if (gathered.kind == Gather::None) {
      trace.doubt = std::max(trace.doubt, address.doubt);
      return;
    }
    trace.gather = std::max(trace.gather, gathered.kind);
    trace.unknowns |= gathered.unknowns;
    addresses = &gathered.bits;
  }
  WarpRequest request{trace.space, operation.op, operation.bytes, active, {}, operation.transfer};
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const std::uint64_t bits = (*addresses)[lane] + operation.offset;
    request.addresses[lane] = operation.sharedOffset ? AddressSpace::inShared(bits) : bits;
  }
  const Figures cost = requestCost(request, target_);
  trace.total.actual += weight * cost.actual;
  trace.total.ideal += weight * cost.ideal;
  if (operation.partner && !registers_[step.operands[1]].opaque())
    trace.coupledCost +=
        weight *
        std::max(0.0, copyCost(request, registers_[step.operands[1]].bits, target_) - cost.actual);

  const std::uint64_t first = request.addresses[firstLane(active)];
  const std::uint64_t last = request.addresses[Log2_64(active)];
  trace.lowest = std::min({trace.lowest, first, last});
  trace.highest = std::max(trace.highest, std::max(first, last) + operation.bytes);
  if (trace.witness.active != 0)
    trace.varyingBits |= first ^ trace.witness.addresses[firstLane(trace.witness.active)];
  if (trace.witness.active == 0 ||
      cost.actual - cost.ideal > trace.witnessCost.actual - trace.witnessCost.ideal) {
    trace.witness = request;
    trace.witnessCost = cost;
  }
  const std::uint64_t before = std::exchange(lastAddress_[step.access], first);
  if (before != 0 && before != first)
    trace.shortestStep = std::min(trace.shortestStep, AbsoluteDifference(first, before));
  if (region == Region::Shared)
    recordRowUse(request, address.strayLanes);
  if (region == Region::Shared && address.exact())
    trace_.overranShared |= program_.memory.overrunsShared(std::max(first, last), operation.bytes);
}

} // namespace lanelint
