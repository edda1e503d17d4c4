// What the user asked for, from `.lanelint.yaml` and the command line.
#pragma once

#include "core/Report.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <set>

namespace lanelint {

inline constexpr unsigned kDefaultTimeoutSeconds = 300;

inline constexpr unsigned kDefaultMegabytes = 8192;
/// Smaller gains are within what the time model can tell apart, and seldom worth an edit.
inline constexpr double kDefaultMinGain = 1.15;

/// What holds for the findings in some files, whichever file includes them.
struct PathOverride {
  /// As Settings::exclude.
  std::vector<std::string> paths;
  std::set<std::string> disabled;
  std::map<std::string, Level> levels;
};

struct Settings {
  /// The rules that are off.
  std::set<std::string> disabled;
  /// By rule, where it differs from the catalogue.
  std::map<std::string, Level> levels;
  /// By rule and option, where it differs from the catalogue.
  std::map<std::string, std::map<std::string, double>> options;
  bool notes = false;
  /// Whether to look for rewrites, each of which costs a recompilation.
  bool fixes = true;
  /// Whether to ask the assembler for each kernel's registers, which costs a compilation.
  bool registers = false;
  /// The GPUs that were asked for, with commas between them.
  std::string gpu;
  /// The block shape for kernels whose launch is not in sight.
  std::optional<Shape> block;
  /// Globs over absolute paths. A folder stands for all that is below it.
  std::vector<std::string> exclude;
  unsigned timeoutSeconds = kDefaultTimeoutSeconds;
  /// The most memory that a worker may hold.
  unsigned megabytes = kDefaultMegabytes;
  /// The last that matches has the last word.
  std::vector<PathOverride> overrides;
  /// The predicted gain from which a finding in a kernel is a warning.
  double minGain = kDefaultMinGain;

  /// Turns on just the rules that match, and `registers` if a glob singles out a rule that uses
  /// them.
  llvm::Error select(llvm::ArrayRef<std::string> globs);
  llvm::Error ignore(llvm::ArrayRef<std::string> globs);

  [[nodiscard]] bool enabled(RuleId rule) const { return !disabled.contains(rule.name()); }
  [[nodiscard]] bool anyEnabled(Processor processor) const;
  [[nodiscard]] bool excludes(llvm::StringRef path) const;
  /// The rule and its option must be in the catalogue.
  [[nodiscard]] double option(RuleId rule, llvm::StringRef name) const;

  /// Whether the user has given the option a value.
  [[nodiscard]] bool isSet(RuleId rule, llvm::StringRef name) const;

  /// Caps each finding at its rule's level, or gives it the level that the user chose unless it is
  /// a note. Drops those that are not to be shown.
  void applyTo(std::vector<Finding> &findings) const;
};

/// Reads a value of `min-gain`.
llvm::Expected<double> parseMinGain(llvm::StringRef text);

/// Reads "256", "32,8" or "8x8x4".
llvm::Expected<Shape> parseBlock(llvm::StringRef text);

llvm::json::Value toJSON(const Settings &settings);
bool fromJSON(const llvm::json::Value &value, PathOverride &other, llvm::json::Path path);
bool fromJSON(const llvm::json::Value &value, Settings &settings, llvm::json::Path path);

} // namespace lanelint
