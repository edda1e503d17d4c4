// The identity of a rule. The build makes a constant for each file in rules/, in core/RuleIds.h:
// `kSimtBankConflict` for simt-bank-conflict.yaml.
#pragma once

#include <llvm/Support/FormatProviders.h>

#include <string_view>

namespace lanelint {

enum class Processor : std::uint8_t { Cpu, Gpu };

class RuleId {
public:
  constexpr RuleId() = default;
  /// The name must outlive the id.
  constexpr explicit RuleId(std::string_view name) : name_(name) {}

  [[nodiscard]] std::string name() const { return std::string(name_); }
  [[nodiscard]] Processor processor() const {
    return name_.starts_with("simt-") ? Processor::Gpu : Processor::Cpu;
  }
  auto operator<=>(const RuleId &) const = default;

private:
  std::string_view name_;
};

} // namespace lanelint

template <> struct llvm::format_provider<lanelint::RuleId> {
  static void format(const lanelint::RuleId &rule, raw_ostream &out, StringRef) {
    out << rule.name();
  }
};
