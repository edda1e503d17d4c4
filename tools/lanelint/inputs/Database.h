// Finds and reads compile_commands.json.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

#include <map>

namespace lanelint {

/// The sources that a file includes, if it does nothing else.
std::vector<std::string> unityMembers(llvm::StringRef file);

struct Database {
  std::string path;
  /// By canonical path. Of several entries for one file, the first.
  std::map<std::string, CompileCommand> commands;
  /// The later entries, where they differ in more than their outputs.
  std::multimap<std::string, CompileCommand> otherCommands;
  /// By source: the generated unity files that include it.
  std::multimap<std::string, std::string> unityFiles;

  /// `path` is the file, or the folder that holds it.
  static llvm::Expected<Database> load(llvm::StringRef path);

  /// The database in `folder` or its build/, or else further up; empty if there is none.
  static std::string findAbove(llvm::StringRef folder);

  /// The source folder that CMake was given; empty for another tool's database.
  [[nodiscard]] std::string cmakeHome() const;

  /// Whether it compiles nothing but generated files, as that of a unity build does.
  [[nodiscard]] bool compilesOnlyGenerated() const;

  /// The command of the file that lies nearest to `file` and is of its kind; null if there is none.
  [[nodiscard]] const CompileCommand *nearest(llvm::StringRef file) const;
};

} // namespace lanelint
