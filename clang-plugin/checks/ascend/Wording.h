// What the checks of Ascend's vector code share in making a finding.
#pragma once

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/facts/VectorTrace.h"
#include "core/Finding.h"
#include "core/Text.h"

#include <clang/AST/Expr.h>

namespace lanelint::ascend {

inline Location placeOf(const UserCall &site) {
  return Locator(site.function->getASTContext().getSourceManager())(site.call->getBeginLoc());
}

/// The name of the function that is called there, in quotes.
inline std::string calleeName(const UserCall &site) {
  const clang::FunctionDecl *callee = site.call->getDirectCallee();
  return callee ? quote(callee->getNameAsString()) : "the call";
}

inline std::string elementsIn(std::uint64_t bytes, const VectorEvent &event) {
  return bytes % event.elementBytes == 0 && event.elementBytes > 1
             ? counted(static_cast<double>(bytes) / event.elementBytes, "element")
             : counted(static_cast<double>(bytes), "byte");
}

/// "the last element", "the last 3 elements".
inline std::string theLast(std::uint64_t bytes, const VectorEvent &event) {
  return "the last " + (bytes == event.elementBytes ? "element" : elementsIn(bytes, event));
}

inline Finding findingAt(const UserCall &site, RuleId rule, Level level, std::string message,
                         std::string evidence, std::string advice) {
  return {.rule = rule,
          .level = level,
          .where = placeOf(site),
          .function = displayName(*site.function),
          .message = std::move(message),
          .evidence = {std::move(evidence)},
          .advice = {std::move(advice)}};
}

inline constexpr const char *kMaskAdvice =
    "round the number of steps up, and make each step's mask from the count that is left, with "
    "asc_update_mask_b32 or UpdateMask";

} // namespace lanelint::ascend
