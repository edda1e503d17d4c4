#include "passes/gpu/hazards/SharedWatch.h"

#include "passes/gpu/dialects/Dialects.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

namespace {

constexpr unsigned kWordBytes = 4;
/// More than any GPU gives a block.
constexpr unsigned kMostDynamicBytes = 1 << 18;

/// Bounds the search where thousands of requests update one word.
constexpr std::uint64_t kMostComparisons = 20000000;

/// Named barriers, mbarriers, clusters, and whatever a function that is not in sight may do.
bool maySynchronize(const CallBase &call) {
  const StringRef name = call.isInlineAsm() ? assemblyOf(call) : calleeName(call);
  return classifyCall(call).waits == Builtin::Waits::Nobody && !call.doesNotAccessMemory() &&
         (call.isIndirectCall() || name.starts_with("_Z") ||
          (name.contains("bar") && !name.contains("membar")) || name.contains("sync"));
}

/// Whether a loop waits for a flag that another thread sets.
bool spins(const Program::Loop &loop) {
  return !loop.exitTest && any_of(loop.loop->blocks(), [](const BasicBlock *block) {
    return any_of(*block,
                  [](const Instruction &each) { return each.isAtomic() && !each.use_empty(); }) ||
           (isa<BranchInst>(block->getTerminator()) &&
            block->getTerminator()->getNumSuccessors() > 1 &&
            isa<CmpInst>(block->getTerminator()->getOperand(0)) &&
            any_of(cast<CmpInst>(block->getTerminator()->getOperand(0))->operand_values(),
                   [](const Value *side) {
                     return isa<LoadInst>(side) && cast<LoadInst>(side)->isVolatile();
                   }));
  });
}

/// All dynamic arrays are one, and count as null, like an array that is not known.
const Value *arrayOf(const Value &address) {
  const auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(&address, 0));
  return variable && !isDynamicArray(*variable) ? variable : nullptr;
}

/// Visits each word of an access, with a bit for each of its bytes.
template <typename Visit> void forEachWord(unsigned offset, unsigned bytes, Visit visit) {
  for (unsigned word = offset / kWordBytes; word * kWordBytes < offset + bytes; ++word) {
    const unsigned start = word * kWordBytes;
    visit(word, maskTrailingOnes<unsigned>(std::min(offset + bytes - start, kWordBytes)) &
                    maskTrailingZeros<unsigned>(std::max(offset, start) - start));
  }
}

} // namespace

bool isDynamicArray(const GlobalVariable &variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType()).isZero();
}

SharedWatch::SharedWatch(const Program &program, const Target &target)
    : program_(program), warpSize_(target.warpSize),
      lanesRunInStep_(dialectOf(*program.function.getParent()) != Dialect::Cuda),
      understandsSyncs_(none_of(program.loops, spins)), extents_(program.accesses.size()) {
  for (const Instruction &instruction : instructions(program.function))
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      const auto operation = memoryOperation(*call);
      understandsSyncs_ &= !maySynchronize(*call);
      hasHiddenStores_ |= hasUnmodelledAccess(*call) ||
                          (operation ? operation->transfer != Transfer::Plain
                                     : any_of(call->args(), [](const Value *argument) {
                                         return originOf(*argument) == Region::Shared;
                                       }));
    }
  const Module &module = *program.function.getParent();
  // Ascend's buffers are filled by code that is not SIMT code.
  hasHiddenStores_ |= dialectOf(module) == Dialect::Ascend;
  // Elsewhere, each is a parameter with a buffer of its own.
  const bool dynamicArraysAreOne =
      dialectOf(module) == Dialect::Cuda || dialectOf(module) == Dialect::Hip;
  unsigned next = 0;
  SmallVector<const GlobalVariable *> dynamic;
  for (const GlobalVariable &variable : module.globals()) {
    if (!isSharedVariable(variable) || !program.memory.knows(variable))
      continue;
    if (isDynamicArray(variable)) {
      dynamic.push_back(&variable);
      continue;
    }
    const unsigned bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
    layout_[&variable] = {next, bytes};
    next += alignTo(bytes, kWordBytes);
  }
  for (const GlobalVariable *variable : dynamic) {
    layout_[variable] = {next, kMostDynamicBytes};
    next += dynamicArraysAreOne ? 0 : kMostDynamicBytes;
  }
}

void SharedWatch::startBlock(const Shape &block) {
  block_ = block;
  epochs_.assign(1, {});
  offsets_.clear();
  values_.clear();
  missedStores_.clear();
  storingLanes_.clear();
  trustedEpochs_ = understandsSyncs_ ? std::numeric_limits<size_t>::max() : 0;
}

void SharedWatch::startWarp(unsigned warp) {
  warp_ = warp;
  epoch_ = clock_ = 0;
}

void SharedWatch::passBarrier(const Instruction *barrier, double times) {
  if (++epoch_ == epochs_.size())
    epochs_.push_back({barrier, times});
  else if (epochs_[epoch_].barrier != barrier || epochs_[epoch_].times != times)
    trustedEpochs_ = std::min(trustedEpochs_, epoch_);
}

void SharedWatch::shorten(unsigned loop) {
  ++clock_;
  bool hasBarrier = false;
  for (const BasicBlock *member : program_.loops[loop].loop->blocks())
    for (const Program::Step &step : program_.blocks[program_.blockIndex.at(member)].steps) {
      hasBarrier |= step.builtin.waits >= Builtin::Waits::Block;
      if (step.access != kNone && step.origin == Region::Shared &&
          step.memory->op != AccessOp::Load)
        missedStores_.insert(arrayOf(*step.memory->address));
    }
  // The iterations that were left out would have had theirs.
  if (hasBarrier)
    passBarrier(nullptr, 0);
}

void SharedWatch::noteExtent(unsigned access, const Value &array, std::int64_t offset,
                             unsigned bytes, unsigned lane) {
  Extent &extent = extents_[access];
  const ThreadId thread{block_, warp_ * warpSize_ + lane};
  if (!extent.array)
    extent = {&array, offset, offset + bytes, thread, thread};
  if (extent.array != &array)
    return;
  if (offset < extent.begin)
    std::tie(extent.begin, extent.lowest) = std::pair(offset, thread);
  if (offset + bytes > extent.end)
    std::tie(extent.end, extent.highest) = std::pair(offset + bytes, thread);
}

/// A value that is loaded from global memory is known by its address.
std::optional<size_t> SharedWatch::noteValues(const Program::Step &step,
                                              const Executor &registers) {
  const Value *value = isa<StoreInst>(step.instruction) ? step.instruction->getOperand(0) : nullptr;
  if (const auto *frozen = dyn_cast_or_null<FreezeInst>(value))
    value = frozen->getOperand(0);
  if (const auto *load = dyn_cast_or_null<LoadInst>(value);
      load && originOf(*load->getPointerOperand()) == Region::Global)
    value = load->getPointerOperand();
  const auto slot = program_.slots.find(value);
  if (slot == program_.slots.end() || !registers[slot->second].exact())
    return std::nullopt;
  append_range(values_, ArrayRef(registers[slot->second].bits).take_front(warpSize_));
  return values_.size() - warpSize_;
}

void SharedWatch::step(const Program::Step &step, LaneMask active, LaneMask sure, double times,
                       const Executor &registers) {
  if (step.builtin.waits >= Builtin::Waits::Block)
    passBarrier(step.instruction, times);
  clock_ += step.builtin.waits == Builtin::Waits::Lanes ? 1 : 0;
  if (step.access == kNone)
    return;
  const LaneValue &address = registers[step.operands.front()];
  const bool writes = step.memory->op != AccessOp::Load;
  // Loads that were joined may cover bytes that nobody asked for.
  const MemoryOperation &operation =
      writes ? program_.accesses[step.access].operation : *step.memory;
  const auto addressOf = [&](unsigned lane) {
    const std::uint64_t bits = address.bits[lane] + operation.offset;
    return operation.sharedOffset ? AddressSpace::inShared(bits) : bits;
  };
  if (!address.exact()) {
    if (writes && (step.origin == Region::Shared ||
                   !isa<Argument, AllocaInst>(getUnderlyingObject(operation.address, 0))))
      missedStores_.insert(arrayOf(*operation.address));
    return;
  }
  const std::uint64_t first = addressOf(firstLane(active));
  if (AddressSpace::regionOf(first) == Region::Global) {
    storingLanes_[warp_] |= writes ? sure : 0;
    return;
  }
  const AddressSpace::Place place = program_.memory.placeOf(first);
  const auto laidOut = layout_.find(place.object);
  if (laidOut == layout_.end() && !isa_and_nonnull<AllocaInst>(place.object))
    return;
  const auto offsetOf = [&](unsigned lane) {
    return static_cast<std::int64_t>(addressOf(lane) - first) + place.offset;
  };
  forEachLane(sure, [&](unsigned lane) {
    noteExtent(step.access, *place.object, offsetOf(lane), operation.bytes, lane);
  });
  if (laidOut == layout_.end())
    return;
  const auto [start, size] = laidOut->second;
  Request request{step.access, warp_, clock_,          operation.bytes,
                  0,           sure,  offsets_.size(), noteValues(step, registers)};
  offsets_.resize(offsets_.size() + warpSize_);
  forEachLane(active, [&](unsigned lane) {
    if (const std::int64_t offset = offsetOf(lane);
        offset >= 0 && offset + operation.bytes <= size) {
      offsets_[request.offsets + lane] = start + offset;
      request.active |= LaneMask{1} << lane;
    } else if (writes) {
      missedStores_.insert(nullptr);
    }
  });
  request.sure &= request.active;
  epochs_[epoch_].requests.push_back(request);
}

LaneMask SharedWatch::unordered(const Writer &writer, const Request &request, unsigned lane) const {
  const LaneMask lanes = writer.lanes & writer.request->sure;
  if (writer.request->warp != request.warp)
    return lanes;
  return lanesRunInStep_ || writer.request->clock != request.clock ? 0
                                                                   : lanes & ~(LaneMask{1} << lane);
}

bool SharedWatch::mayStoreEqual(const Request &a, unsigned laneOfA, const Request &b,
                                unsigned laneOfB) const {
  if (a.values && b.values)
    return values_[*a.values + laneOfA] == values_[*b.values + laneOfB];
  const auto stored = [&](const Request &request) {
    return program_.accesses[request.access].instruction->getOperand(0);
  };
  return opOf(a) == opOf(b) && stored(a) == stored(b);
}

void SharedWatch::add(SharedEvidence found, const Request &request, unsigned word) {
  if (any_of(evidence_, [&](const SharedEvidence &known) {
        return known.access == found.access && known.other == found.other &&
               known.readerStores >= found.readerStores;
      }))
    return;
  for (const auto &[array, place] : layout_)
    if (const unsigned offset = word * kWordBytes - place.first;
        offset < place.second && (found.address == 0 || array == extents_[request.access].array))
      found.address = program_.memory.addressOf(*array) + offset;
  evidence_.push_back(found);
}

void SharedWatch::checkWord(const Epoch &epoch, const Request &request, unsigned lane,
                            unsigned word, unsigned bytes) {
  const AccessOp op = opOf(request);
  const Writer *rival = nullptr;
  unsigned rivalLane = 0;
  const Request *own = nullptr;
  for (unsigned index = firstWriter_[word]; index != kNone; index = writers_[index].next) {
    ++comparisons_;
    const Writer &writer = writers_[index];
    if ((writer.bytes & bytes) == 0)
      continue;
    if (writer.request->warp == request.warp && hasLane(writer.lanes, lane) &&
        writer.request < &request && opOf(*writer.request) == AccessOp::Store)
      own = writer.request;
    const LaneMask lanes = unordered(writer, request, lane);
    if (rival || lanes == 0 ||
        (op == AccessOp::Atomic && opOf(*writer.request) == AccessOp::Atomic) ||
        (op == AccessOp::Store && mayStoreEqual(request, lane, *writer.request, firstLane(lanes))))
      continue;
    rival = &writer;
    rivalLane = firstLane(lanes);
  }
  // A thread that has just stored the same value itself does not care about the others' stores.
  if (rival &&
      (op != AccessOp::Load || !own || !mayStoreEqual(*own, lane, *rival->request, rivalLane)))
    add({rival->request->access,
         request.access,
         {block_, rival->request->warp * warpSize_ + rivalLane},
         request.warp * warpSize_ + lane,
         0,
         epoch.barrier},
        *rival->request, word);
}

void SharedWatch::judge(const Epoch &epoch) {
  writers_.clear();
  SmallVector<unsigned, 0> touched;
  for (const Request &request : epoch.requests)
    forEachLane(opOf(request) == AccessOp::Load ? 0 : request.active, [&](unsigned lane) {
      forEachWord(offsets_[request.offsets + lane], request.bytes,
                  [&](unsigned word, unsigned bytes) {
                    // An atomic also reads, so it cannot be the first to write.
                    writtenBytes_[word] |= opOf(request) == AccessOp::Store ? bytes : 0;
                    unsigned &first = firstWriter_[word];
                    if (first != kNone && writers_[first].request == &request &&
                        writers_[first].bytes == bytes) {
                      writers_[first].lanes |= LaneMask{1} << lane;
                      return;
                    }
                    touched.push_back(word);
                    writers_.push_back({&request, LaneMask{1} << lane, bytes, first});
                    first = writers_.size() - 1;
                  });
    });
  for (const Request &request : epoch.requests) {
    const Program::Access &access = program_.accesses[request.access];
    const bool knowsStores =
        !hasHiddenStores_ && !missedStores_.contains(nullptr) && opOf(request) != AccessOp::Store &&
        (missedStores_.empty() || (arrayOf(*access.operation.address) &&
                                   !missedStores_.contains(arrayOf(*access.operation.address))));
    forEachLane(request.sure, [&](unsigned lane) {
      forEachWord(offsets_[request.offsets + lane], request.bytes,
                  [&](unsigned word, unsigned bytes) {
                    if (firstWriter_[word] != kNone && comparisons_ < kMostComparisons)
                      checkWord(epoch, request, lane, word, bytes);
                    if (knowsStores && (writtenBytes_[word] & bytes) == 0) {
                      unwrittenRead_ = access.instruction;
                      add({.access = request.access,
                           .thread = {block_, request.warp * warpSize_ + lane},
                           .readerStores = hasLane(storingLanes_.lookup(request.warp), lane)},
                          request, word);
                    }
                  });
    });
  }
  for (const unsigned word : touched)
    firstWriter_[word] = kNone;
}

const Instruction *SharedWatch::endBlock() {
  unwrittenRead_ = nullptr;
  if (offsets_.empty() || !understandsSyncs_)
    return nullptr;
  unsigned widest = 0;
  for (const Program::Access &access : program_.accesses)
    widest = std::max(widest, access.operation.bytes);
  const size_t words = (*max_element(offsets_) + widest) / kWordBytes + 1;
  writtenBytes_.assign(words, 0);
  firstWriter_.assign(words, kNone);
  // Where the warps part, what one writes later may come before what another reads now.
  if (trustedEpochs_ < epochs_.size())
    missedStores_.insert(nullptr);
  for (const Epoch &epoch : ArrayRef(epochs_).take_front(trustedEpochs_))
    judge(epoch);
  return unwrittenRead_;
}

} // namespace lanelint
