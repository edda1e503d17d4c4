// The command line. docs/command-line.md describes it.
#pragma once

#include "clang-plugin/compile/flags/Command.h"
#include "core/Settings.h"
#include "tools/lanelint/run/KernelTimes.h"
#include "tools/lanelint/run/PerfData.h"

namespace lanelint {

/// The `index`th of `count`, from 1.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;
  /// A hash of the names of all shards' files, once those are known.
  std::string files;
};

struct Options {
  enum class Command : std::uint8_t {
    Lint,
    Report,
    Rules,
    Explain,
    Launch,
    ClangDb,
    Merge,
    Help,
    Man,
    Completions,
    Version
  };
  enum class Format : std::uint8_t { Text, Json, Markdown, Sarif, Github, Html };

  Command command = Command::Lint;
  Format format = Format::Text;
  /// For `explain`, the rule; for `merge`, the reports.
  std::vector<std::string> paths;
  std::string database;
  /// Set, though perhaps empty, if there was a `--`. For `launch`, the compiler and its arguments.
  std::optional<Arguments> flags;
  std::string output;
  std::string shell;
  /// Empty for colour on a terminal only.
  std::optional<bool> color;
  /// 0 for one on each core.
  unsigned jobs = 0;
  std::string cudaPath;
  std::string rocmPath;
  std::string target;
  std::vector<std::string> allowedCompilers;
  bool noCache = false;
  std::string cacheFolder;
  std::optional<Shard> shard;

  std::string baseline;
  std::string baselineToWrite;
  std::string changedSince;
  /// Empty to rank only where there is a profile.
  std::optional<bool> ranked;
  std::string profile;
  /// One of these is set if that has times, and not Clang's counts.
  std::optional<KernelTimes> kernelTimes;
  std::optional<std::vector<Hotspot>> hotspots;
  [[nodiscard]] bool hasCounts() const { return !profile.empty() && !kernelTimes && !hotspots; }
  std::optional<double> minGain;

  bool fix = false;
  bool unsafeFixes = false;
  bool diff = false;
  bool noFixes = false;

  std::vector<std::string> select;
  std::vector<std::string> ignore;
  bool notes = false;
  /// Empty to count them for a report, and where the rules ask for it.
  std::optional<bool> registers;
  std::string gpu;
  std::optional<Shape> block;
  unsigned timeoutSeconds = 0;
  unsigned megabytes = 0;

  /// Lets the command line override what a settings file says.
  llvm::Error applyTo(Settings &settings) const;
  void applyTo(CompileCommand &compile) const;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> arguments);

struct CommandHelp {
  Options::Command command;
  llvm::StringRef name;
  llvm::StringRef arguments;
  llvm::StringRef help;
};

struct OptionHelp {
  enum class Takes : std::uint8_t { Word, File, Folder };

  llvm::StringRef name;
  /// What its value is called; empty if it takes none.
  llvm::StringRef value;
  llvm::StringRef help;
  Takes takes = Takes::Word;
  /// The words that it may be, if they can be listed.
  std::vector<std::string> choices;
};

llvm::ArrayRef<CommandHelp> commandHelp();
std::vector<OptionHelp> optionHelp();

} // namespace lanelint
