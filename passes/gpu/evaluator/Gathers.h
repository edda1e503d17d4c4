// Gives figures to an address that depends on loaded data, where the data cannot change them.
//
// The address is split into a sum of known terms and of unknown ones, each with its factor. In
// `list[i * 512 + n]` the known terms put the lanes in different lines, whatever `n` is. In
// `table[id * 512 + c]` the factor does, for any ids that differ.
#pragma once

#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/evaluator/Trace.h"

namespace lanelint {

struct GatheredAddresses {
  Gather kind = Gather::None;
  LaneBits bits{};
  UnknownSet unknowns = 0;
};

/// `registers` are those of the warp that has just computed the address.
GatheredAddresses guessAddresses(const llvm::Value &address, const Program &program,
                                 llvm::ArrayRef<LaneValue> registers, LaneMask active,
                                 unsigned lineBytes);

} // namespace lanelint
