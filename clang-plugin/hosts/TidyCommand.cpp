#include "clang-plugin/hosts/TidyCommand.h"

#include "core/Paths.h"

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// Empty unless the database has exactly one entry for the file, and that runs in the same folder.
Arguments entryFor(const CompileCommand &command) {
  std::string ignored;
  const auto database =
      clang::tooling::CompilationDatabase::autoDetectFromDirectory(command.directory, ignored);
  const auto entries = database ? database->getCompileCommands(command.namedFile())
                                : std::vector<clang::tooling::CompileCommand>();
  return entries.size() == 1 && entries.front().Heuristic.empty() &&
                 canonicalPath(entries.front().Directory) == command.directory
             ? entries.front().CommandLine
             : Arguments();
}

} // namespace

void useGccCommand(Request &request) {
  const auto own = llvm::MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!own)
    return;
  const auto words = llvm::to_vector(llvm::split((*own)->getBuffer().rtrim('\0'), '\0'));
  // CMake passes the compiler's whole command after the dashes, and tells Clang which driver it is.
  const auto *const dashes = llvm::find(words, "--");
  if (std::any_of(words.begin(), dashes, [](StringRef word) {
        return word.contains("-extra-arg") && !word.contains("--driver-mode=");
      }))
    return;
  Arguments command =
      dashes == words.end() ? entryFor(request.command) : Arguments(dashes + 1, words.end());
  const llvm::Regex gcc(R"((^|-)(gcc|g\+\+|cc|c\+\+)(-[0-9.]+)?$)");
  // A launcher such as ccache may come first.
  if (llvm::none_of(llvm::ArrayRef(command).take_front(2), [&](StringRef word) {
        return !word.starts_with('-') && gcc.match(llvm::sys::path::filename(word));
      }))
    return;
  request.command.arguments = std::move(command);
  request.fromFrontend = false;
}

} // namespace lanelint
