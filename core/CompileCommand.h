// A compile command as a build or a user gives it.
#pragma once

#include "core/Paths.h"

#include <vector>

namespace lanelint {

using Arguments = std::vector<std::string>;

struct CompileCommand {
  std::string directory;
  /// The file to analyze.
  std::string file;
  /// The compiler, perhaps behind launchers, and its arguments. An empty first word stands for no
  /// compiler in particular.
  Arguments arguments;
  /// The file that the command was written for, if that is another.
  std::string writtenFor;
  /// The symbolic link by which the command names `file`, if it does. Includes are looked for
  /// beside it.
  std::string link;

  /// Sets `file` and `link`. A relative path starts from `folder`.
  void nameFile(llvm::StringRef path, llvm::StringRef folder = {}) {
    file = canonicalPath(path, folder);
    link = linkPath(path, folder);
  }
  [[nodiscard]] const std::string &namedFile() const { return link.empty() ? file : link; }
};

} // namespace lanelint
