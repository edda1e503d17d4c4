#include "passes/gpu/evaluator/AddressSpace.h"

#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

namespace {

// From the top: the region, the object, and an offset that starts in the middle of its range.
// Shared arrays lie within 32 bits, because PTX takes their addresses as 32-bit offsets.
constexpr unsigned kRegionShift = 60;
constexpr unsigned kObjectShift = 44;
constexpr unsigned kSharedObjectShift = 22;
constexpr std::uint64_t kObjectMask = (1U << (kRegionShift - kObjectShift)) - 1;

std::uint64_t baseOf(Region region, std::uint64_t index) {
  const unsigned shift = region == Region::Shared ? kSharedObjectShift : kObjectShift;
  return std::uint64_t{static_cast<std::uint8_t>(region)} << kRegionShift | (2 * index + 1)
                                                                                << (shift - 1);
}

Region regionOfObject(const Value &object) {
  if (const auto *variable = dyn_cast<GlobalVariable>(&object)) {
    if (isSharedVariable(*variable))
      return Region::Shared;
    return isInConstantMemory(*variable) ? Region::Constant : Region::Global;
  }
  const auto *parameter = dyn_cast<Argument>(&object);
  if (isa<AllocaInst>(object) || (parameter && parameter->hasByValAttr()))
    return Region::Private;
  return parameter && isInConstantMemory(*parameter) ? Region::Constant : Region::Global;
}

SmallVector<const Value *> objectsOf(const Value &pointer) {
  SmallVector<const Value *> objects;
  if (pointer.getType()->isPointerTy())
    getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

std::uint64_t sizeOf(const GlobalVariable &variable) {
  return variable.isDeclaration()
             ? 0
             : variable.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue();
}

} // namespace

Region originOf(const Value &pointer) {
  for (const Value *object : objectsOf(pointer))
    if (regionOfObject(*object) != Region::Global)
      return regionOfObject(*object);
  return Region::Global;
}

bool mayBePrivate(const Value &pointer) {
  return any_of(objectsOf(pointer),
                [](const Value *object) { return regionOfObject(*object) == Region::Private; });
}

AddressSpace::AddressSpace(const Function &kernel) {
  for (const Instruction &instruction : instructions(kernel))
    for (const Value *operand : instruction.operands()) {
      const auto *variable = isa<Constant>(operand) && operand->getType()->isPointerTy()
                                 ? dyn_cast<GlobalVariable>(getUnderlyingObject(operand, 0))
                                 : nullptr;
      if (variable && isSharedVariable(*variable))
        addressOf(*variable);
    }
  for (const GlobalVariable &variable : kernel.getParent()->globals())
    if (addresses_.contains(&variable) && sizeOf(variable) != 0) {
      sharedOffsets_[&variable] = alignTo(staticSharedBytes_, variable.getAlign().valueOrOne());
      staticSharedBytes_ = sharedOffsets_[&variable] + sizeOf(variable);
    }
}

Region AddressSpace::regionOf(std::uint64_t address) {
  const std::uint64_t region = address >> kRegionShift;
  return region <= static_cast<std::uint8_t>(Region::Private) ? static_cast<Region>(region)
                                                              : Region::Global;
}

std::uint64_t AddressSpace::inShared(std::uint64_t offset) {
  return std::uint64_t{static_cast<std::uint8_t>(Region::Shared)} << kRegionShift |
         static_cast<std::uint32_t>(offset);
}

std::uint64_t AddressSpace::someGlobal(std::uint64_t identity) {
  return baseOf(Region::Global, (identity | (kObjectMask + 1) / 2) & kObjectMask);
}

std::uint64_t AddressSpace::objectOf(std::uint64_t address) { return address >> kObjectShift; }

std::uint64_t AddressSpace::addressOf(const Value &object) {
  const auto [entry, added] = addresses_.try_emplace(&object);
  if (!added)
    return entry->second;
  const Region region = regionOfObject(object);
  if (region == Region::Shared) {
    entry->second = baseOf(region, shared_.size());
    shared_.push_back(cast<GlobalVariable>(&object));
  } else {
    // Index 0 is left to the null pointer.
    objects_.push_back(&object);
    entry->second = baseOf(region, objects_.size());
  }
  return entry->second;
}

AddressSpace::Place AddressSpace::placeOf(std::uint64_t address) const {
  const Value *object = nullptr;
  if (regionOf(address) == Region::Shared) {
    const std::uint64_t index = static_cast<std::uint32_t>(address) >> kSharedObjectShift;
    object = index < shared_.size() ? shared_[index] : nullptr;
  } else {
    const std::uint64_t index = ((address >> kObjectShift) & kObjectMask) - 1;
    object = index < objects_.size() ? objects_[index] : nullptr;
  }
  return {object, object ? static_cast<std::int64_t>(address - addresses_.lookup(object)) : 0};
}

bool AddressSpace::overrunsShared(std::uint64_t address, unsigned bytes) const {
  const Place place = placeOf(address);
  const auto *variable = dyn_cast_or_null<GlobalVariable>(place.object);
  return variable && sizeOf(*variable) != 0 &&
         place.offset + bytes > static_cast<std::int64_t>(sizeOf(*variable));
}

} // namespace lanelint
