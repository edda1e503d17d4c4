// Whether the vector accesses that need an aligned address get one. Each array is placed twice:
// well aligned, and as badly as its declaration or allocator allows. An offset that the caller
// passes is taken to keep the alignment.
#pragma once

#include "passes/cpu/hazards/Describe.h"

#include <llvm/ADT/MapVector.h>

namespace lanelint::intrinsics {

/// Gathers the worst fault of each access over the runs that it is shown.
class AlignmentJudge {
public:
  explicit AlignmentJudge(const Describer &describe) : describe_(describe) {}

  void inspect(const Run &run);
  [[nodiscard]] std::vector<AlignmentFault> faults() const;

private:
  [[nodiscard]] AlignmentFault fault(AlignmentFault::Kind kind, const Run &run, const Touch &touch,
                                     std::uint64_t required) const;
  void keep(const Touch &touch, AlignmentFault::Kind kind, const Run &run, std::uint64_t required);
  void inspectStraddling(const Run &run);

  const Describer &describe_;
  llvm::MapVector<const Step *, AlignmentFault> faults_;
};

} // namespace lanelint::intrinsics
