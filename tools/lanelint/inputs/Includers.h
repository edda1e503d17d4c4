// Finds a source file that includes a header, by reading `#include` lines and nothing else.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

#include <map>
#include <set>

namespace lanelint {

/// The source files in the folder of a header, each with the flags of that header.
std::vector<CompileCommand> siblingsOf(const CompileCommand &header);

class Includers {
public:
  /// Of the commands whose file reaches `header`, directly or through other headers, the one that
  /// lies nearest to it. Null if there is none. The preprocessor may still skip the line.
  const CompileCommand *find(llvm::StringRef header,
                             llvm::ArrayRef<const CompileCommand *> commands);

private:
  bool reaches(const CompileCommand &command, llvm::StringRef header);
  const std::vector<std::string> &includesOf(const std::string &file);

  /// By file: the names as written.
  std::map<std::string, std::vector<std::string>> includes_;
  /// By source file: all that it reaches.
  std::map<std::string, std::set<std::string>> reached_;
};

} // namespace lanelint
