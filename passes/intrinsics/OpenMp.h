// OpenMP's regions as one thread would run them.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace lanelint::intrinsics {

/// Puts a plain call in the place of each fork, and gives the one thread all the iterations of
/// every loop that is shared out.
void runOnOneThread(llvm::Function &function);

} // namespace lanelint::intrinsics
