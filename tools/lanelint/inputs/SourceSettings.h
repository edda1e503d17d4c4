// The settings that hold for each file of a run.
#pragma once

#include "tools/lanelint/Options.h"
#include "tools/lanelint/inputs/Database.h"

namespace lanelint {

class SourceSettings {
public:
  explicit SourceSettings(const Options &options) : options_(options) {}

  /// The nearest, with the command line's on top.
  llvm::Expected<Settings> of(llvm::StringRef file);

  /// The same, except that a file which the build generates belongs to the project wherever the
  /// build lies. A unity file takes the settings of the sources that it includes.
  llvm::Expected<Settings> of(llvm::StringRef file, const Database *database);

private:
  const Options &options_;
  /// By folder.
  std::map<std::string, Settings> known_;
};

} // namespace lanelint
