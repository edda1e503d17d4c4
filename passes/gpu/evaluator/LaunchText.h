// A launch as text, in which it travels to the worker that has the kernel's file.
#pragma once

#include "passes/gpu/evaluator/Launch.h"

namespace lanelint {

/// Terms that are shared stay so. The place and the host's copies are left out.
std::string encodeLaunch(const Launch &launch);
std::optional<Launch> decodeLaunch(llvm::StringRef encoded);

} // namespace lanelint
