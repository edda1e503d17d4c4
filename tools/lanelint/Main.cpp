// The `lanelint` program: parses the options and runs the command that they name.
#include "clang-plugin/client/WorkerClient.h"
#include "clang-plugin/engine/Engine.h"
#include "tools/lanelint/ClangDatabase.h"
#include "tools/lanelint/Launcher.h"
#include "tools/lanelint/Lint.h"
#include "tools/lanelint/output/Annotations.h"
#include "tools/lanelint/output/Help.h"
#include "tools/lanelint/output/Output.h"
#include "tools/lanelint/output/RulePages.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Process.h>

namespace lanelint {
namespace {

llvm::Expected<int> dispatch(llvm::ArrayRef<std::string> arguments, const std::string &program) {
  auto options = parseOptions(arguments);
  if (!options)
    return options.takeError();
  using enum Options::Command;
  if (options->command == Launch) {
    chooseColor(llvm::errs(), *options, llvm::errs().has_colors());
    return launch(*options, program);
  }
  if (options->command == ClangDb) {
    if (llvm::Error error = writeClangDatabase(*options))
      return error;
    return Clean;
  }
  if (llvm::Error error = checkOutput(*options))
    return error;
  if (options->command == Lint || options->command == Report || options->command == Merge)
    return lint(*options, program);
  const RuleInfo *rule = nullptr;
  if (options->command == Explain) {
    auto found = findRule(options->paths.front());
    if (!found)
      return found.takeError();
    rule = &*found;
  }
  if (llvm::Error error = writeOutput(*options, [&](llvm::raw_ostream &out) {
        if (rule)
          printRule(out, *rule, options->format);
        else if (options->command == Rules)
          printRules(out, options->format);
        else if (options->command == Man)
          out << manPage();
        else if (options->command == Completions)
          out << completions(options->shell);
        else
          out << (options->command == Help ? usage()
                                           : "lanelint " LANELINT_VERSION
                                             " (LLVM " LLVM_VERSION_STRING ")\n");
      }))
    return error;
  return Clean;
}

} // namespace
} // namespace lanelint

int main(int argc, char **argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (!arguments.empty() && arguments.front() == lanelint::kWorkerFlag)
    return lanelint::serveRequests();
  // A worker's channel must not land on a standard descriptor that was closed.
  if (llvm::sys::Process::FixupStandardFileDescriptors())
    return lanelint::Trouble;
  auto status = lanelint::dispatch(arguments, llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  if (status)
    return *status;
  llvm::errs() << "lanelint: error: " << lanelint::withoutCommands(toString(status.takeError()))
               << "\n";
  return lanelint::Trouble;
}
