// The made-up addresses that the evaluator gives to a kernel's memory. An address is a number, so
// casts and pointer arithmetic need no special care, and its high bits tell the kind of memory.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Function;
class GlobalVariable;
class Value;
} // namespace llvm

namespace lanelint {

enum class Region : std::uint8_t { Global, Shared, Constant, Private };

/// The memory that a pointer comes from, judged without running anything.
Region originOf(const llvm::Value &pointer);

/// Whether a pointer may come from a local variable or a struct passed by value.
bool mayBePrivate(const llvm::Value &pointer);

class AddressSpace {
public:
  /// Lays out the shared variables that the kernel uses.
  explicit AddressSpace(const llvm::Function &kernel);

  static Region regionOf(std::uint64_t address);
  /// The address of an offset into shared memory.
  static std::uint64_t inShared(std::uint64_t offset);
  /// Somewhere in global memory, well aligned, and far from the place of any other `identity`.
  static std::uint64_t someGlobal(std::uint64_t identity);

  /// A number that is the same for all addresses in one global object, and for no others.
  static std::uint64_t objectOf(std::uint64_t address);

  /// The address of a variable, a local array, a struct passed by value, or of what a pointer
  /// parameter points to.
  std::uint64_t addressOf(const llvm::Value &object);

  struct Place {
    const llvm::Value *object = nullptr;
    std::int64_t offset = 0;
  };
  /// The object that holds an address; null if it is none that has been given one.
  [[nodiscard]] Place placeOf(std::uint64_t address) const;

  /// Whether the bytes lie beyond a shared array of fixed size.
  [[nodiscard]] bool overrunsShared(std::uint64_t address, unsigned bytes) const;

  /// Where the assembler puts a shared array: the fixed ones in the order of their declarations,
  /// and the dynamic ones well aligned after them.
  [[nodiscard]] std::uint64_t sharedOffsetOf(const llvm::GlobalVariable &variable) const {
    return sharedOffsets_.lookup(&variable);
  }

  /// Every shared array that the kernel uses is known from the start.
  [[nodiscard]] bool knows(const llvm::Value &object) const { return addresses_.contains(&object); }

  [[nodiscard]] bool hasShared() const { return !shared_.empty(); }
  [[nodiscard]] std::uint64_t staticSharedBytes() const { return staticSharedBytes_; }

private:
  llvm::DenseMap<const llvm::Value *, std::uint64_t> addresses_;
  llvm::SmallVector<const llvm::Value *> objects_;
  llvm::SmallVector<const llvm::GlobalVariable *> shared_;
  llvm::DenseMap<const llvm::GlobalVariable *, std::uint64_t> sharedOffsets_;
  std::uint64_t staticSharedBytes_ = 0;
};

} // namespace lanelint
