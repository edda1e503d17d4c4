// What the host interpreter knows at one point of one path.
#pragma once

#include "passes/gpu/evaluator/Launch.h"

#include <llvm/ADT/SetVector.h>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace lanelint {

/// A byte in a variable, a temporary, or whatever an unknown pointer points to.
struct HostAddress {
  unsigned object = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const HostAddress &) const = default;
  HostAddress operator+(std::uint64_t bytes) const { return {object, offset + bytes}; }
};

struct HostValue {
  /// Never null. For a pointer to device memory: its offset from an allocation.
  TermRef number;
  /// Set for a pointer into a host object.
  std::optional<HostAddress> address;
  /// The functions that it may point to.
  llvm::SmallSetVector<const clang::FunctionDecl *, 1> functions;
};

struct HostState {
  std::map<HostAddress, HostValue> memory;
  /// What must hold for this path to be taken.
  std::vector<TermRef> conditions;
  /// False once the path has returned, jumped away or ended the program.
  bool alive = true;

  /// Takes in another path from the same fork. Where the two differ, a value becomes a choice.
  void join(HostState other);
};

} // namespace lanelint
