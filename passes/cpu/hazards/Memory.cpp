// The interpreter's memory: objects at made-up addresses, the few values kept in them, and calls.
#include "passes/cpu/hazards/Machine.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

/// The high bits of an address are the number of its object, which starts half way up.
constexpr unsigned kObjectShift = 40;
constexpr std::uint64_t kObjectSpan = std::uint64_t{1} << kObjectShift;
constexpr std::uint64_t kLargestStruct = 256;

} // namespace

unsigned Machine::objectFor(const Key &key, const Object &fresh) {
  const auto [entry, added] = objectIndex_.try_emplace(key, objects_.size());
  if (added)
    objects_.push_back(fresh);
  return entry->second;
}

std::uint64_t Machine::baseOf(unsigned object) const {
  const Object &placed = objects_[object];
  std::uint64_t skew = placed.tested ? run_.valuation.skew : 0;
  if (placed.alignment && run_.valuation.skew)
    skew = std::max(skew, placed.alignment);
  return (object + 1) * kObjectSpan + kObjectSpan / 2 + skew;
}

std::optional<unsigned> Machine::objectAt(const Datum &address) const {
  const std::uint64_t number = (address.bits >> kObjectShift) - 1;
  return address.known && number < objects_.size() ? std::optional<unsigned>(number) : std::nullopt;
}

Datum Machine::addressOf(unsigned object) {
  const auto end = ends_.find(object);
  if (end == ends_.end())
    return Datum::of(baseOf(object));
  const Input &input = inputs_[end->second];
  const Datum count = valueOf(end->second);
  return Datum::of(baseOf(input.range->first) + count.bits * input.unit, count.inputs);
}

Datum Machine::valueOf(unsigned input) const {
  const Valuation &given = run_.valuation;
  const std::uint64_t fixed =
      given.pinned ? inputs_[input].pin.value_or(given.others) : given.others;
  return Datum::of(given.varied == input ? given.size : fixed, InputSet{1} << input);
}

Datum Machine::inputFor(const Key &key, const Value &source) {
  const unsigned width = source.getType()->getIntegerBitWidth();
  if (width > 64 || (inputs_.size() >= 64 && !inputIndex_.contains(key)))
    return {.inputs = ~InputSet{0}};
  const auto [entry, added] = inputIndex_.try_emplace(key, inputs_.size());
  if (added)
    inputs_.push_back({&source});
  Datum value = valueOf(entry->second);
  // What is narrower than a short is a flag and no size.
  value.bits = width < 16 ? value.bits != 0 : value.bits;
  return value;
}

Datum Machine::constantAddress(const Constant &constant) {
  const DataLayout &layout = slice_.function.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(constant.getType()), 0);
  const auto *global =
      dyn_cast<GlobalVariable>(constant.stripAndAccumulateConstantOffsets(layout, offset, true));
  if (!global)
    return {.known = constant.isNullValue()};
  const bool defined = !global->isDeclaration();
  const unsigned object = objectFor(
      {global, {}},
      {.source = global, .alignment = defined ? global->getPointerAlignment(layout).value() : 0});
  if (defined)
    run_.objects[object].size =
        Datum::of(layout.getTypeAllocSize(global->getValueType()).getKnownMinValue());
  return Datum::of(baseOf(object) + offset.getSExtValue());
}

Datum Machine::allocate(const Value &source, StringRef allocator, std::uint64_t alignment,
                        const Datum &size) {
  const unsigned object =
      objectFor({&source, {}}, {.source = &source, .allocator = allocator, .foreign = false});
  objects_[object].alignment = alignment;
  run_.objects[object].size = size;
  return addressOf(object);
}

void Machine::touch(const Step &step, const Datum &address, std::uint64_t bytes, bool writes) {
  const std::optional<unsigned> object = objectAt(address);
  run_.strayed |= !object && address.inputs != 0;
  if (!object || bytes == 0)
    return;
  const auto begin = static_cast<std::int64_t>(address.bits - baseOf(*object));
  run_.touches.push_back({&step, *object, writes, begin,
                          begin + static_cast<std::int64_t>(std::min(bytes, kObjectSpan)),
                          address.bits, address.inputs});
}

void Machine::forget(std::uint64_t address, std::uint64_t bytes) {
  auto first = cells_.lower_bound(address);
  if (first != cells_.begin() && std::prev(first)->first + std::prev(first)->second.bytes > address)
    --first;
  cells_.erase(first, cells_.lower_bound(address + std::min(bytes, kObjectSpan)));
}

Datum Machine::read(const Step &step, Datum address, Type *type) {
  if (type->isStructTy())
    return address;
  if (!objectAt(address) || type->isFloatingPointTy() || type->isScalableTy())
    return {};
  const DataLayout &layout = slice_.function.getDataLayout();
  for (auto copy = copies_.rbegin();; ++copy) {
    if (const auto cell = cells_.find(address.bits); cell != cells_.end()) {
      const Datum &kept = cell->second.value;
      const bool fits = kept.constant ? kept.constant->getType() == type
                                      : type->isIntOrPtrTy() &&
                                            cell->second.bytes == layout.getTypeStoreSize(type);
      return fits ? kept : Datum{.inputs = kept.inputs};
    }
    copy = std::find_if(copy, copies_.rend(),
                        [&](const Copy &c) { return address.bits - c.to < c.bytes; });
    if (copy == copies_.rend())
      break;
    if (copy->from == 0)
      return type->isIntOrPtrTy() && step.isField ? Datum::of(std::uint64_t{0}) : Datum{};
    address.bits += copy->from - copy->to;
  }
  const unsigned holder = *objectAt(address);
  const auto offset = static_cast<std::int64_t>(address.bits - baseOf(holder));
  if (const auto *global = dyn_cast<GlobalVariable>(objects_[holder].source);
      global && global->isConstant() && global->hasDefinitiveInitializer())
    return Datum::of(ConstantFoldLoadFromConst(const_cast<Constant *>(global->getInitializer()),
                                               type, APInt(64, offset, true), layout),
                     address.inputs);
  const Key key{nullptr, {holder, offset}};
  if (!objects_[holder].foreign)
    return {};
  if (type->isPointerTy()) {
    const Origin origin = originOf(*step.instruction);
    return addressOf(
        objectFor(key, {step.instruction, key.second, origin.allocator, origin.alignment}));
  }
  return type->isIntegerTy() && step.isField ? inputFor(key, *step.instruction) : Datum{};
}

void Machine::access(const Step &step) {
  const MemoryOp &op = *step.memory;
  const Datum address = slots_[step.pointer];
  Datum &result = slots_[step.slot];
  result = {};
  if (!op.mask) {
    touch(step, address, op.bytes, op.writes);
  } else if (auto active = activeLanes(slots_[step.mask], op.lanes)) {
    const std::uint64_t each = op.bytes / op.lanes;
    if (op.packs)
      active = maskTrailingOnes<std::uint64_t>(popcount(*active));
    for (std::uint64_t left = *active; left != 0;) {
      const unsigned first = countr_zero(left);
      const unsigned count = countr_one(left >> first);
      Datum part = address;
      part.bits += first * each;
      touch(step, part, count * each, op.writes);
      if (objectAt(part))
        run_.touches.back().address = address.bits;
      left &= ~maskTrailingOnes<std::uint64_t>(first + count);
    }
  } else {
    escape(address, false);
  }
  const std::optional<unsigned> object = objectAt(address);
  if (!object)
    return;
  if (!op.writes) {
    if (isa<LoadInst>(step.instruction))
      result = read(step, address, step.instruction->getType());
    return;
  }
  forget(address.bits, op.bytes);
  if (!isa<StoreInst>(step.instruction))
    return;
  const Datum &value = slots_[step.operands[0]];
  // A small struct arrives in registers, and its fields are the caller's like those of any other.
  if (const auto *packed = dyn_cast<Argument>(step.instruction->getOperand(0));
      packed && packed->getName().contains(".coerce") && packed->getType()->isIntegerTy()) {
    copies_.push_back(
        {address.bits, baseOf(objectFor({packed, {~0U, 0}}, {.source = packed})), op.bytes});
    return;
  }
  const bool foreign = objects_[*object].foreign;
  if (step.isField || (value.known && !foreign && !op.element->isFloatingPointTy()))
    cells_[address.bits] = {value, op.bytes};
  const std::optional<unsigned> target = objectAt(value);
  if (step.isField && foreign && value.known && !value.constant && !step.loop &&
      (!target || objects_[*target].foreign))
    run_.results.push_back(value.bits);
}

void Machine::escape(const Datum &address, bool clobbers) {
  const std::optional<unsigned> object = objectAt(address);
  if (!object || std::exchange(run_.objects[*object].escaped, true))
    return;
  const std::uint64_t base = (*object + 1) * kObjectSpan;
  for (auto cell = cells_.lower_bound(base); cell != cells_.lower_bound(base + kObjectSpan);
       ++cell) {
    escape(cell->second.value, clobbers);
    if (clobbers && !objects_[*object].foreign)
      cell->second.value.known = false;
  }
}

void Machine::transfer(const Step &step) {
  const Datum to = slots_[step.operands[0]];
  const Datum from = slots_[step.operands[1]];
  const Datum length = slots_[step.operands[2]];
  const bool copies = isa<MemTransferInst>(step.instruction);
  if (!length.known) {
    escape(to, true);
    escape(from, false);
    return;
  }
  if (copies)
    touch(step, from, length.bits, false);
  touch(step, to, length.bits, true);
  if (!objectAt(to))
    return;
  forget(to.bits, length.bits);
  erase_if(copies_, [&](const Copy &copy) { return copy.to - to.bits < length.bits; });
  if (length.bits > kLargestStruct || length.inputs != 0 ||
      !isa<AllocaInst>(objects_[*objectAt(to)].source))
    return;
  if (copies && objectAt(from)) {
    const std::vector<std::pair<std::uint64_t, Cell>> moved(
        cells_.lower_bound(from.bits), cells_.lower_bound(from.bits + length.bits));
    for (const auto &[address, cell] : moved)
      cells_[address - from.bits + to.bits] = cell;
  }
  if (copies ? objectAt(from).has_value() : from.known && from.bits == 0)
    copies_.push_back({to.bits, from.bits, length.bits});
}

Datum Machine::call(const Step &step) {
  const auto &made = cast<CallBase>(*step.instruction);
  const auto argument = [&](unsigned index) { return slots_[step.operands[index]]; };
  if (isa<MemIntrinsic>(made)) {
    transfer(step);
    return {};
  }
  if (isa<IntrinsicInst>(made) && made.doesNotAccessMemory())
    return compute(step, slots_);
  if (const std::optional<Allocator> allocator = allocatorOf(made)) {
    Datum size = Datum::of(1);
    for (const Datum factor : map_range(allocator->size, argument))
      size = {size.bits * factor.bits, size.inputs | factor.inputs, nullptr,
              size.known && factor.known};
    const Datum asked = allocator->alignment ? argument(*allocator->alignment) : Datum::of(1);
    const bool promised = asked.known && asked.inputs == 0 && isPowerOf2_64(asked.bits);
    const Datum address = allocate(made, allocator->name,
                                   promised ? std::max(asked.bits, kDefaultAlignment) : 0, size);
    if (!allocator->indirect)
      return address;
    cells_[argument(0).bits] = {address, made.getDataLayout().getPointerSize()};
    return Datum::of(std::uint64_t{0});
  }
  const StringRef name = made.getCalledFunction() ? made.getCalledFunction()->getName() : "";
  if (name == "free" || name.starts_with("_Zd"))
    return {};
  InputSet inputs = 0;
  for (unsigned index = 0; index < made.arg_size(); ++index) {
    const Datum value = argument(index);
    inputs |= value.inputs;
    // A function that is handed a false test of a size is taken for an assertion.
    if (made.getArgOperand(index)->getType()->isIntegerTy(1) && made.getType()->isVoidTy() &&
        value.known && value.bits == 0 && value.inputs != 0 &&
        isa<CmpInst, PHINode>(made.getArgOperand(index)))
      run_.end = Run::End::Refused;
    if (name != "strlen" && !isa<AssumeInst>(made))
      escape(value, !made.onlyReadsMemory());
  }
  if (made.getType()->isPointerTy()) {
    const unsigned object = objectFor({&made, {}}, {.source = &made});
    // It may be an allocator that pads, or hand back a part of what it was given.
    run_.objects[object].escaped |= inputs != 0;
    return addressOf(object);
  }
  return name == "strlen" && made.getType()->isIntegerTy() ? inputFor({&made, {}}, made)
                                                           : Datum{.inputs = inputs};
}

} // namespace lanelint::intrinsics
