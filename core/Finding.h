// A finding: what a rule reports at one place, with its evidence, advice and fixes.
#pragma once

#include "core/Fix.h"
#include "core/RuleId.h"
#include "core/Timing.h"

#include <any>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lanelint {

enum class Level : std::uint8_t { Note, Warning, Error };
enum class AccessOp : std::uint8_t { Load, Store, Atomic };

llvm::StringRef levelName(Level level);
std::optional<Level> parseLevel(llvm::StringRef name);

/// A place in a source file. Lines and columns count from 1, columns in bytes.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Location &) const = default;
  explicit operator bool() const { return line != 0; }

  /// "kernel.cu:14", for use inside a message.
  [[nodiscard]] std::string brief() const;
};

/// A report has one finding for each place and rule.
using FindingKey = std::pair<Location, RuleId>;

struct Finding {
  RuleId rule;
  Level level = Level::Warning;
  Location where;
  /// How many bytes of the line to underline.
  unsigned length = 0;
  std::string function;
  /// The variable or value that it is about. It tells the findings of a rule apart after an edit
  /// has moved them, and does not leave the worker.
  std::string subject;
  /// For the reader only, as are the next three: no decision rests on their words.
  std::string message;
  std::vector<std::string> evidence;
  /// What to change. JSON lists it after the evidence, and it is read back as part of that.
  std::vector<std::string> advice;
  std::vector<std::string> assumptions;
  /// Other lines with the same cause.
  std::vector<Location> related;
  /// Orders the findings that one rule makes at one place: the worst stands for them all.
  double severity = 0;
  /// The safest first.
  std::vector<Fix> fixes;
  /// What the rule knows that a rewrite needs. It does not leave the worker.
  std::any facts;
  /// The text of its line, and the last line of the loop or branch that starts there, if one does.
  std::string source;
  unsigned lastLine = 0;
  /// Orders findings of any rule: the microseconds that curing it saves. For a loop, they rest on
  /// an estimate of how often it runs.
  double waste = 0;
  /// By that estimate, its loop takes no time beside the program's others. It does not leave the
  /// worker.
  bool isCold = false;
  /// How often its hottest line ran, if a profile tells.
  std::optional<std::uint64_t> heat;
  std::optional<Picture> picture;
  /// What the access in the picture does. It does not leave the worker.
  std::optional<AccessOp> op;
  /// Of a finding in a kernel: the GPUs on which it holds.
  std::vector<std::string> gpus;
  /// How many times as fast its kernel or loop would be once it is cured, and which resources that
  /// frees.
  std::optional<double> gain;
  std::vector<Demand> demands;
  /// What that would save of all the time in a profile.
  std::optional<double> runShare;

  [[nodiscard]] FindingKey key() const { return {where, rule}; }
  /// The evidence, then the advice.
  [[nodiscard]] std::vector<std::string> notes() const;
  /// The notes as a compiler gives them, each with its place, and with the assumptions and the
  /// related lines.
  [[nodiscard]] std::vector<std::pair<Location, std::string>> placedNotes() const;
};

/// What Finding::source holds of a line.
inline llvm::StringRef quoteOfLine(llvm::StringRef line) {
  constexpr size_t kLongestQuote = 200;
  return line.trim().take_front(kLongestQuote);
}

} // namespace lanelint
