// Narrows a vector load or store to the components that the code uses, as a GPU compiler does.
#include "passes/gpu/dialects/Emitter.h"

#include <llvm/IR/InstIterator.h>

namespace lanelint::dialects {

using namespace llvm;

namespace {

/// For a load with one user, which may pick elements or replace some to store the vector back.
class Narrower {
public:
  Narrower(LoadInst &load, FixedVectorType &vector)
      : load_(load), vector_(vector), user_(*cast<Instruction>(load.user_back())), builder_(&load) {
  }

  void run() {
    auto *store = user_.hasOneUse() ? dyn_cast<StoreInst>(user_.user_back()) : nullptr;
    if (store && store->getPointerOperand() == load_.getPointerOperand() &&
        store->getDebugLoc() == load_.getDebugLoc() && user_.getOperand(0) == &load_)
      narrowStore(*store);
    else
      narrowLoad();
  }

private:
  std::pair<Value *, Align> placeOf(unsigned element) {
    return {builder_.CreateConstInBoundsGEP1_32(vector_.getElementType(), load_.getPointerOperand(),
                                                element),
            commonAlignment(load_.getAlign(),
                            std::uint64_t{element} * vector_.getScalarSizeInBits() / 8)};
  }

  Value *loadElement(unsigned element) {
    const auto [address, align] = placeOf(element);
    return builder_.CreateAlignedLoad(vector_.getElementType(), address, align);
  }

  void narrowLoad() {
    Value *value = nullptr;
    const auto *shuffle = dyn_cast<ShuffleVectorInst>(&user_);
    if (const auto *index =
            isa<ExtractElementInst>(user_) ? dyn_cast<ConstantInt>(user_.getOperand(1)) : nullptr) {
      value = loadElement(index->getZExtValue());
    } else if (shuffle && isa<PoisonValue>(shuffle->getOperand(1)) &&
               2 * shuffle->getShuffleMask().size() <= vector_.getNumElements()) {
      value = PoisonValue::get(shuffle->getType());
      for (const auto [place, element] : enumerate(shuffle->getShuffleMask()))
        if (element >= 0)
          value = builder_.CreateInsertElement(value, loadElement(element), place);
    } else {
      return;
    }
    user_.replaceAllUsesWith(value);
    user_.eraseFromParent();
    load_.eraseFromParent();
  }

  void narrowStore(StoreInst &store) {
    builder_.SetInsertPoint(&store);
    const auto write = [&](unsigned element, Value *value) {
      const auto [address, align] = placeOf(element);
      builder_.CreateAlignedStore(value, address, align);
    };
    const int count = static_cast<int>(vector_.getNumElements());
    if (const auto *index =
            isa<InsertElementInst>(user_) ? dyn_cast<ConstantInt>(user_.getOperand(2)) : nullptr) {
      write(index->getZExtValue(), user_.getOperand(1));
    } else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&user_)) {
      for (const auto [place, element] : enumerate(shuffle->getShuffleMask()))
        if (element >= count)
          write(place, builder_.CreateExtractElement(user_.getOperand(1), element - count));
    } else {
      return;
    }
    store.eraseFromParent();
    user_.eraseFromParent();
    load_.eraseFromParent();
  }

  LoadInst &load_;
  FixedVectorType &vector_;
  Instruction &user_;
  IRBuilder<> builder_;
};

} // namespace

void narrowComponents(Function &function) {
  SmallVector<LoadInst *> loads;
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && isa<FixedVectorType>(load->getType()) && load->isSimple() && load->hasOneUse() &&
        !isa<AllocaInst>(load->getPointerOperand()->stripPointerCasts()))
      loads.push_back(load);
  for (LoadInst *load : loads)
    if (load->hasOneUse())
      Narrower(*load, *cast<FixedVectorType>(load->getType())).run();
}

} // namespace lanelint::dialects
