// Simplifications of device IR that LLVM leaves to the back end, and that the evaluator needs
// early.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace lanelint {

class SourceMap;
struct Target;

/// Gives each copy of a struct the alignment of its type. Clang lowers it to that of the array
/// behind a cast, as in `*(int4 *)&halves[i]`, where nvcc trusts the cast.
void trustCasts(llvm::Function &function, const SourceMap &source);

/// Lowers the vendor's library calls, and lets every other call be inlined.
void lowerCalls(llvm::Function &function);

/// Takes out the paths of failed assertions: they never run, and they hide where lanes rejoin.
void cutAborts(llvm::Function &function);

/// Lets the first test of `a && b` leave a loop itself. Clang sends it through a phi, which hides
/// from the evaluator which test ends the loop.
void threadShortCircuits(llvm::Function &function);

/// Splits small copies and fills, and loads and stores of whole structs or long vectors, into the
/// accesses that their alignment allows.
void lowerAggregates(llvm::Function &function, const Target &target);

/// Keeps the fields of an aligned struct together: the optimizer would otherwise move some of them
/// out of the arms of a branch and leave the others.
void pinWideAccesses(llvm::Function &function);

} // namespace lanelint
