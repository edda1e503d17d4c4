// The findings for code that a limit or an error kept from being judged.
#pragma once

#include "core/Finding.h"

namespace lanelint {

inline constexpr llvm::StringLiteral kLoopNotAnalyzed = "simd-not-analyzed";
inline constexpr llvm::StringLiteral kKernelNotAnalyzed = "simt-not-analyzed";

/// The message names the limit or the error, and the remedy says how to lift it.
inline Finding notAnalyzed(llvm::StringRef rule, Location where, std::string function,
                           std::string message, std::string remedy) {
  return {.rule = rule.str(),
          .where = std::move(where),
          .function = std::move(function),
          .message = std::move(message),
          .notes = {std::move(remedy)}};
}

inline bool isNotAnalyzed(const Finding &finding) {
  return finding.rule == kLoopNotAnalyzed || finding.rule == kKernelNotAnalyzed;
}

} // namespace lanelint
