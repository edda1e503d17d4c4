// Finds a source file that includes a header, by reading `#include` lines and nothing else.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

#include <map>
#include <set>

namespace lanelint {

/// The source files in the folder of a header, each with the flags of that header.
std::vector<CompileCommand> siblingsOf(const CompileCommand &header);

/// The preprocessor may still skip a line that these follow.
class Includers {
public:
  /// Whether the command's file includes `header`, directly or through other headers.
  bool reaches(const CompileCommand &command, llvm::StringRef header) {
    return headersOf(command).contains(header.str());
  }
  const std::set<std::string> &headersOf(const CompileCommand &command);

  /// Of the commands that reach `header`, the one that lies nearest to it; null if there is none.
  /// It reads no more files than it must.
  const CompileCommand *find(llvm::StringRef header,
                             llvm::ArrayRef<const CompileCommand *> commands);

private:
  const std::vector<std::string> &includesOf(const std::string &file);

  /// By file: the names as written.
  std::map<std::string, std::vector<std::string>> includes_;
  /// By source file: all that it reaches.
  std::map<std::string, std::set<std::string>> reached_;
};

/// The includers of many headers among one list of commands, in time that grows with the sum of
/// their numbers and not with the product.
class IncluderIndex {
public:
  IncluderIndex(llvm::ArrayRef<CompileCommand> commands, Includers &includers)
      : commands_(commands), includers_(includers) {}

  /// As Includers::find.
  const CompileCommand *find(const std::string &header);
  llvm::ArrayRef<const CompileCommand *> all(const std::string &header);

private:
  std::vector<CompileCommand> commands_;
  Includers &includers_;
  /// By header. The first search does without it, as it may be the only one.
  std::optional<std::map<std::string, std::vector<const CompileCommand *>>> index_;
  bool searched_ = false;
};

} // namespace lanelint
