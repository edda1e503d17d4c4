// Finds the source's names for the arrays, accesses and sizes that the interpreter met.
#pragma once

#include "passes/cpu/hazards/Faults.h"
#include "passes/cpu/hazards/Machine.h"

namespace lanelint::intrinsics {

struct Describer {
  const Machine &machine;
  const SourceMap &source;

  [[nodiscard]] std::string objectName(unsigned object) const;
  [[nodiscard]] std::string inputName(unsigned input) const;
  [[nodiscard]] Allocation allocation(unsigned object) const;
  [[nodiscard]] Access access(const Touch &touch) const;
  [[nodiscard]] llvm::SmallVector<Frame, 2> frames(const llvm::Loop &loop) const;
};

} // namespace lanelint::intrinsics
