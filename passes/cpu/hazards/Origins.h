// Where pointers and sizes come from: allocators, and what the rest of the file puts in a field.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include <map>
#include <optional>
#include <set>

namespace lanelint::intrinsics {

/// What `malloc` and `new` promise.
inline constexpr std::uint64_t kDefaultAlignment = 16;

struct Allocator {
  llvm::StringRef name;
  /// The arguments whose product is the size.
  llvm::SmallVector<unsigned, 2> size;
  std::optional<unsigned> alignment;
  /// It stores the address through its first argument.
  bool indirect = false;
};

std::optional<Allocator> allocatorOf(const llvm::CallBase &call);

/// What is known of a value that is loaded from a field or a global.
struct Origin {
  llvm::StringRef name;
  /// Empty unless every pointer that is put there comes from this allocator.
  llvm::StringRef allocator;
  std::uint64_t alignment = 0;
  /// The code that fills the struct rounds or checks a size, which its users may rely on.
  bool rounded = false;
};

Origin originOf(const llvm::Instruction &load);

/// Whether the function uses a struct that is filled by code which rounds or checks a size.
bool usesRoundedStruct(const llvm::Function &function);

/// Reads the stores of a module, and marks loads with their `Origin` so that it outlasts inlining.
class Origins {
public:
  explicit Origins(const llvm::Module &module);

  /// To be called before anything is inlined into the function.
  void markFields(llvm::Function &function) const;
  /// To be called afterwards. It does nothing unless the function is a member of `std::vector`.
  static void markContainer(llvm::Function &function);

private:
  /// A struct and the index of a field, or the name of a global.
  using Field = std::tuple<const llvm::Type *, std::uint64_t, llvm::StringRef>;
  static std::optional<Field> fieldAt(const llvm::Value &address);
  void noteStore(const llvm::Value &address, const llvm::Value &value);

  std::map<Field, Origin> pointers_;
  std::set<Field> rounded_;
};

} // namespace lanelint::intrinsics
