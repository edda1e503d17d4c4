// The command line. docs/command-line.md describes it.
#pragma once

#include "clang-plugin/compile/Command.h"
#include "core/Settings.h"

namespace lanelint {

struct Options {
  enum class Command : std::uint8_t {
    Lint,
    Report,
    Rules,
    Explain,
    Launch,
    ClangDb,
    Help,
    Version
  };
  enum class Format : std::uint8_t { Text, Json, Markdown };

  Command command = Command::Lint;
  Format format = Format::Text;
  /// For `explain`, the rule.
  std::vector<std::string> paths;
  std::string database;
  /// Set, though perhaps empty, if there was a `--`. For `launch`, the compiler and its arguments.
  std::optional<Arguments> flags;
  std::string output;
  /// Empty for colour on a terminal only.
  std::optional<bool> color;
  /// 0 for one on each core.
  unsigned jobs = 0;
  std::string cudaPath;
  std::vector<std::string> allowedCompilers;

  bool fix = false;
  bool unsafeFixes = false;
  bool diff = false;
  bool noFixes = false;

  std::vector<std::string> select;
  std::vector<std::string> ignore;
  bool notes = false;
  std::string gpu;
  std::optional<Shape> block;
  unsigned timeoutSeconds = 0;

  /// Lets the command line override what a settings file says.
  llvm::Error applyTo(Settings &settings) const;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> arguments);

std::string usage();

} // namespace lanelint
