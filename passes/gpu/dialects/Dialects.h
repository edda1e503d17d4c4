// Brings the IR of HIP, OpenCL and Ascend C into the form that the evaluator knows from CUDA.
#pragma once

#include "core/Target.h"
#include "core/Vocabulary.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace lanelint {

/// The annotations that Ascend's stand-in gives to a function that starts threads, to one that they
/// call, to one for the scalar or the vector unit, to a `__simd_vf__` function, and to a pointer
/// into the unified buffer.
inline constexpr llvm::StringLiteral kSimtAnnotation = "lanelint.simt";
inline constexpr llvm::StringLiteral kCalleeAnnotation = "lanelint.callee";
inline constexpr llvm::StringLiteral kScalarAnnotation = "lanelint.scalar";
inline constexpr llvm::StringLiteral kSimdAnnotation = "lanelint.simd";
inline constexpr llvm::StringLiteral kSharedAnnotation = "lanelint.shared";

/// Metadata that every OpenCL kernel has.
inline constexpr llvm::StringLiteral kOpenClMark = "kernel_arg_addr_space";
/// Named metadata that tells a module of Ascend C from one of CUDA.
inline constexpr llvm::StringLiteral kAscendMark = "lanelint.ascend";

Dialect dialectOf(const llvm::Module &module);

/// Afterwards the module is good for the evaluator only, and for that GPU.
void lowerDialect(llvm::Module &module, const Target &target);

/// That which the kernel requires, or a warp's if that is less.
unsigned subGroupSizeOf(const llvm::Function &kernel, const Target &target);

/// Puts that size into a kernel whose callees have been inlined.
void settleSubGroups(llvm::Function &kernel, const Target &target);

} // namespace lanelint
