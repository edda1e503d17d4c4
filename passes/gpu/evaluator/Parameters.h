// What a kernel does with each scalar that it is given, which decides what to assume about it.
#pragma once

#include "passes/gpu/evaluator/Launch.h"

namespace llvm {
class Function;
} // namespace llvm

namespace lanelint {

struct Parameter {
  enum class Kind : std::uint8_t { Integer, Real, Pointer };

  ParameterId id;
  Kind kind = Kind::Integer;
  unsigned bytes = 0;
  std::string name;
  /// It is only ever tested, so it picks a mode.
  bool isFlag = true;
  /// An index is compared with it or divided by it, so it is the size of something.
  bool isExtent = false;
  /// It is only added to an index that is then tested, so a range starts there.
  bool isStart = false;
  bool isShift = false;
  bool isMask = false;
};

/// The scalar parameters of a kernel in control form, and the fields of those that are structs.
std::vector<Parameter> findParameters(const llvm::Function &kernel);

} // namespace lanelint
