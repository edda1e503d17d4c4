// Writes random CUDA kernels of the shapes that the applied kernel rewrites take, some with a
// precondition of the rewrite broken. No kernel has a race or undefined behaviour. All are static,
// and keep the promises of the unsafe fixes: arrays do not overlap, and indices stay well below
// their type's limit.
#pragma once

#include "tests/passes/gpu/Patterns.h"

namespace lanelint {

class KernelGenerator : Patterns {
public:
  using Patterns::Patterns;

  TestProgram program(unsigned number);
  /// For the rewrites that share work among lanes or change the grid.
  TestProgram warpProgram(unsigned number);

private:
  /// Code that breaks a precondition: what goes before the kernel, and what goes inside.
  struct Trap {
    const char *definitions = "";
    const char *statements = "";
  };

  TestProgram tile();
  Trap wideTileAccess();
  Trap tileLayoutUse();
  TestProgram sharedStructs();
  TestProgram columnWalk();
  Trap hiddenThreadIndex();
  TestProgram chunks();
  // WarpShapes.cpp. Their sums are of whole numbers, and so exact in any order.
  TestProgram rows();
  TestProgram blockSum();
  TestProgram counters();
  TestProgram residues();
  TestProgram flatTile();
  TestProgram transpose();
  TestProgram stream();
  TestProgram assemble(const char *kind, const Trap &trap, const std::string &body,
                       const std::string &launches);
};

} // namespace lanelint
