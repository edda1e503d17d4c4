// What the compiler's command line says that its IR does not.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace lanelint {

/// The arguments of this process, with response files expanded.
std::vector<std::string> hostArguments();

/// Tells system headers by where they lie.
class SystemFolders {
public:
  /// Takes in the usual folders, the environment's, and those of a driver's or front end's flags.
  explicit SystemFolders(const std::vector<std::string> &arguments);

  /// `file` must be canonical. The innermost folder that is known decides.
  [[nodiscard]] bool hold(llvm::StringRef file) const;

private:
  void add(llvm::StringRef folder, bool isSystem);

  std::map<std::string, bool> folders_;
};

} // namespace lanelint
