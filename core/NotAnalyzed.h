// The findings for code that a limit or an error kept from being judged.
#pragma once

#include "core/Report.h"
#include "core/RuleIds.h"

namespace lanelint {

/// The message names the limit or the error, and the remedy says how to lift it.
inline Finding notAnalyzed(RuleId rule, Location where, std::string function, std::string message,
                           std::string remedy) {
  return {.rule = rule,
          .where = std::move(where),
          .function = std::move(function),
          .message = std::move(message),
          .advice = {std::move(remedy)}};
}

inline bool isNotAnalyzed(const Finding &finding) {
  return finding.rule == kSimdNotAnalyzed || finding.rule == kSimtNotAnalyzed;
}

/// Makes the report's one file partial if it has such findings, and analyzed if it has none.
void settleStatus(Report &report);

} // namespace lanelint
