// The rules, as the files in rules/ describe them.
#pragma once

#include "core/Finding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace lanelint {

struct RuleOption {
  std::string name;
  double value = 0;
  double minimum = 0;
  std::string meaning;
};

struct RuleInfo {
  std::string name;
  Level level = Level::Warning;
  std::string summary;
  std::string explanation;
  std::vector<std::string> limits;
  std::vector<RuleOption> options;
  /// The examples' language: "cpp", "cuda" or "asc".
  std::string language;
  std::string bad;
  std::string good;
  /// What the good example gains over the bad one, as measured; empty for a rule about faults.
  std::string gain;
  /// It finds more with the assembler's figures.
  bool usesRegisters = false;

  [[nodiscard]] RuleId id() const { return RuleId(name); }
  [[nodiscard]] llvm::Expected<const RuleOption &> option(llvm::StringRef wanted) const;
};

/// Every rule, sorted by name.
llvm::ArrayRef<RuleInfo> allRules();

/// The same without reading their files, which every compile with the pass plugin would pay for.
std::vector<RuleId> allRuleIds();

/// Takes the bare name or clang-tidy's `lanelint-` form. The error names the nearest rule.
llvm::Expected<const RuleInfo &> findRule(llvm::StringRef name);

const RuleInfo &infoOf(RuleId rule);

/// The names of the rules that a glob matches; it is an error to match none.
llvm::Expected<std::vector<std::string>> matchRules(llvm::StringRef glob);

} // namespace lanelint
