#include "passes/gpu/evaluator/Lowering.h"

#include "core/Target.h"
#include "passes/gpu/evaluator/AddressSpace.h"
#include "passes/gpu/evaluator/Builtins.h"
#include "passes/source/SourceMap.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Longer copies become loops in the back end, and get no figures.
constexpr std::uint64_t kLongestSplitCopy = 512;

Type *chunkType(IRBuilder<> &builder, std::uint64_t bytes) {
  if (bytes <= 8)
    return builder.getIntNTy(bytes * 8);
  return FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

/// The parts go on the work list, since they may be too wide for one side.
void splitCopy(MemIntrinsic &copy, std::uint64_t length, unsigned maxAccessBytes,
               SmallVectorImpl<Instruction *> &work) {
  IRBuilder<> builder(&copy);
  const auto *transfer = dyn_cast<MemTransferInst>(&copy);
  const Align toAlign = copy.getDestAlign().valueOrOne();
  const Align fromAlign = transfer ? transfer->getSourceAlign().valueOrOne() : toAlign;
  const auto at = [&](Value *base, std::uint64_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
  };
  // All loads come before the stores, so that each side can be widened on its own.
  SmallVector<std::pair<std::uint64_t, Value *>> chunks;
  for (std::uint64_t offset = 0; offset < length;) {
    const std::uint64_t bytes =
        std::min({std::min(toAlign, fromAlign).value(), bit_floor(length - offset),
                  std::uint64_t{maxAccessBytes}});
    Type *type = chunkType(builder, bytes);
    Value *value = nullptr;
    if (transfer)
      value = builder.CreateAlignedLoad(type, at(transfer->getRawSource(), offset),
                                        commonAlignment(fromAlign, offset), copy.isVolatile());
    else if (const auto *fill = dyn_cast<ConstantInt>(cast<MemSetInst>(copy).getValue()))
      value = Constant::getIntegerValue(
          type, APInt::getSplat(type->getScalarSizeInBits(), fill->getValue()));
    else
      return;
    chunks.emplace_back(offset, value);
    offset += bytes;
  }
  for (const auto &[offset, value] : chunks) {
    work.push_back(builder.CreateAlignedStore(value, at(copy.getRawDest(), offset),
                                              commonAlignment(toAlign, offset), copy.isVolatile()));
    if (auto *load = dyn_cast<LoadInst>(value))
      work.push_back(load);
  }
  copy.eraseFromParent();
}

/// Replaces a load or store of a struct, array or vector by one for each member, which go on the
/// work list in turn.
void splitMembers(Instruction &access, SmallVectorImpl<Instruction *> &work) {
  IRBuilder<> builder(&access);
  const DataLayout &layout = access.getDataLayout();
  Type *type = getLoadStoreType(&access);
  auto *record = dyn_cast<StructType>(type);
  const auto *vector = dyn_cast<FixedVectorType>(type);
  unsigned count = record ? record->getNumElements() : 0;
  if (!record)
    count = vector ? vector->getNumElements() : type->getArrayNumElements();
  Value *whole = isa<StoreInst>(access) ? access.getOperand(0) : PoisonValue::get(type);
  for (unsigned index = 0; index < count; ++index) {
    Type *member = type->getContainedType(record ? index : 0);
    const std::uint64_t offset = record ? layout.getStructLayout(record)->getElementOffset(index)
                                        : layout.getTypeAllocSize(member) * index;
    Value *address = builder.CreateConstInBoundsGEP1_64(
        builder.getInt8Ty(), getLoadStorePointerOperand(&access), offset);
    const Align align = commonAlignment(getLoadStoreAlignment(&access), offset);
    if (isa<StoreInst>(access)) {
      Value *part = vector ? builder.CreateExtractElement(whole, index)
                           : builder.CreateExtractValue(whole, index);
      work.push_back(builder.CreateAlignedStore(part, address, align, access.isVolatile()));
    } else {
      work.push_back(builder.CreateAlignedLoad(member, address, align, access.isVolatile()));
      whole = vector ? builder.CreateInsertElement(whole, work.back(), index)
                     : builder.CreateInsertValue(whole, work.back(), index);
    }
  }
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(whole);
  access.eraseFromParent();
}

/// A vector that is too long for one access still moves in wide parts, which go on the work list.
bool splitInHalves(Instruction &access, unsigned maxAccessBytes,
                   SmallVectorImpl<Instruction *> &work) {
  auto *vector = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
  const Align align = getLoadStoreAlignment(&access);
  if (!vector || vector->getNumElements() % 2 != 0 ||
      (align.value() < maxAccessBytes && !access.hasMetadata(kWholeAccess)))
    return false;
  IRBuilder<> builder(&access);
  auto *half = FixedVectorType::getHalfElementsVectorType(vector);
  const unsigned count = half->getNumElements();
  SmallVector<Value *, 2> parts;
  for (const unsigned index : {0U, 1U}) {
    Value *address =
        builder.CreateConstInBoundsGEP1_32(half, getLoadStorePointerOperand(&access), index);
    const Align own = commonAlignment(align, index * access.getDataLayout().getTypeStoreSize(half));
    if (isa<StoreInst>(access))
      work.push_back(builder.CreateAlignedStore(
          builder.CreateShuffleVector(access.getOperand(0),
                                      createSequentialMask(index * count, count, 0)),
          address, own));
    else
      work.push_back(builder.CreateAlignedLoad(half, address, own));
    work.back()->setMetadata(kWholeAccess, access.getMetadata(kWholeAccess));
    parts.push_back(work.back());
  }
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(concatenateVectors(builder, parts));
  access.eraseFromParent();
  return true;
}

bool needsSplit(Instruction &access, unsigned maxAccessBytes) {
  Type *type = getLoadStoreType(&access);
  const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
  if (type->isAggregateType())
    return bytes <= kLongestSplitCopy;
  if (access.hasMetadata(kWholeAccess) && bytes <= maxAccessBytes)
    return false;
  return type->isVectorTy() && type->getScalarSizeInBits() >= 8 &&
         bytes > std::min<std::uint64_t>(maxAccessBytes, getLoadStoreAlignment(&access).value());
}

} // namespace

void trustCasts(Function &function, const SourceMap &source) {
  for (Instruction &instruction : instructions(function)) {
    auto *copy = dyn_cast<MemCpyInst>(&instruction);
    const auto *length = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    if (!length || source.userFrame(copy->getDebugLoc()) != copy->getDebugLoc())
      continue;
    const Location where = source.place(*copy);
    // An explicit memcpy promises nothing.
    if (const CallSite *call = source.call(where);
        call && StringRef(call->callee).contains("memcpy"))
      continue;
    for (const bool writes : {true, false})
      if (const AccessSite *site = source.access(where, {writes, false, length->getZExtValue()});
          site && site->bytes == length->getZExtValue() && site->typeAlignment != 0) {
        copy->setDestAlignment(
            std::max(copy->getDestAlign().valueOrOne(), Align(site->typeAlignment)));
        copy->setSourceAlignment(
            std::max(copy->getSourceAlign().valueOrOne(), Align(site->typeAlignment)));
      }
  }
}

void lowerCalls(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallBase>(&instruction)) {
      call->removeFnAttr(Attribute::NoInline);
      lowerLibraryCall(*call);
    }
}

void cutAborts(Function &function) {
  for (BasicBlock &block : function) {
    const auto abort = find_if(block, [](const Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      return call && aborts(*call);
    });
    // An empty block that ends in `unreachable` is one that CFG simplification removes. A kernel
    // that always aborts keeps what it does before that.
    if (abort != block.end() || isa<UnreachableInst>(block.getTerminator())) {
      if (!block.isEntryBlock())
        changeToUnreachable(&*block.getFirstNonPHIIt());
    }
  }
}

void threadShortCircuits(Function &function) {
  for (BasicBlock &block : function) {
    auto *phi = dyn_cast<PHINode>(&block.front());
    auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!phi || !branch || phi->getNextNode() != branch || !phi->hasOneUse() ||
        phi->user_back() != branch)
      continue;
    for (unsigned index = phi->getNumIncomingValues();
         index-- > 0 && phi->getNumIncomingValues() > 1;) {
      const auto *known = dyn_cast<ConstantInt>(phi->getIncomingValue(index));
      BasicBlock *from = phi->getIncomingBlock(index);
      BasicBlock *to = known ? branch->getSuccessor(known->isZero() ? 1 : 0) : nullptr;
      if (!to || to == &block || is_contained(successors(from), to) ||
          count(successors(from), &block) != 1)
        continue;
      for (PHINode &onward : to->phis())
        onward.addIncoming(onward.getIncomingValueForBlock(&block), from);
      from->getTerminator()->replaceSuccessorWith(&block, to);
      phi->removeIncomingValue(index);
    }
  }
}

void lowerAggregates(Function &function, const Target &target) {
  const auto widest = [&](const Value *address) {
    return originOf(*address) == Region::Global ? target.maxGlobalAccessBytes
                                                : target.maxAccessBytes;
  };
  SmallVector<Instruction *> work;
  for (Instruction &instruction : instructions(function)) {
    if (isa<MemIntrinsic, LoadInst, StoreInst>(instruction))
      work.push_back(&instruction);
    // Nested structs that are returned by value hide their fields from simplification.
    if (auto *field = dyn_cast<ExtractValueInst>(&instruction))
      if (Value *stored = FindInsertedValue(field->getAggregateOperand(), field->getIndices()))
        field->replaceAllUsesWith(stored);
  }
  while (!work.empty()) {
    Instruction *next = work.pop_back_val();
    if (auto *copy = dyn_cast<MemIntrinsic>(next)) {
      const auto *length = dyn_cast<ConstantInt>(copy->getLength());
      if (length && length->getZExtValue() <= kLongestSplitCopy)
        splitCopy(*copy, length->getZExtValue(),
                  std::max(widest(copy->getRawDest()),
                           widest(isa<MemTransferInst>(copy) ? copy->getArgOperand(1)
                                                             : copy->getRawDest())),
                  work);
    } else if (const unsigned most = widest(getLoadStorePointerOperand(next));
               needsSplit(*next, most) && !splitInHalves(*next, most, work)) {
      splitMembers(*next, work);
    }
  }
}

void pinWideAccesses(Function &function) {
  const auto startsWideAccess = [](const Instruction &instruction) {
    const auto operation = memoryOperation(instruction);
    return operation && operation->plain && operation->align.value() > operation->bytes &&
           !mayBePrivate(*operation->address);
  };
  for (BasicBlock &block : function)
    if (block.getSinglePredecessor() && any_of(block, startsWideAccess))
      for (const auto place : {block.getFirstInsertionPt(), block.getTerminator()->getIterator()})
        IRBuilder<>(&block, place)
            .CreateIntrinsic(Intrinsic::sideeffect, {})
            ->addFnAttr(Attribute::NoMerge);
}

} // namespace lanelint
