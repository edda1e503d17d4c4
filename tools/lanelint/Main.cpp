#include "clang-plugin/engine/Engine.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"
#include "tools/lanelint/ClangDatabase.h"
#include "tools/lanelint/Diff.h"
#include "tools/lanelint/Fixer.h"
#include "tools/lanelint/Launcher.h"
#include "tools/lanelint/RulePages.h"
#include "tools/lanelint/Run.h"
#include "tools/lanelint/TextOutput.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace lanelint {
namespace {

enum ExitStatus : std::uint8_t { Clean, Found, Trouble };

void chooseColor(llvm::raw_ostream &stream, const Options &options, bool isTerminal) {
  const bool refused = !llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  stream.enable_colors(options.color.value_or(isTerminal && !refused));
}

/// A file is replaced only once all of it has been written.
llvm::Error writeOutput(const Options &options,
                        llvm::function_ref<void(llvm::raw_ostream &)> print) {
  std::string contents;
  llvm::raw_string_ostream stream(contents);
  const bool toStandardOutput = options.output.empty() || options.output == "-";
  chooseColor(stream, options, toStandardOutput && llvm::outs().has_colors());
  print(stream);
  std::error_code problem;
  if (toStandardOutput ||
      (llvm::sys::fs::exists(options.output) && !llvm::sys::fs::is_regular_file(options.output))) {
    llvm::raw_fd_ostream out(toStandardOutput ? "-" : options.output, problem);
    if (!problem) {
      (out << contents).flush();
      problem = out.error();
      out.clear_error();
    }
    return problem ? failure("cannot write the output: {0}", problem.message())
                   : llvm::Error::success();
  }
  if (llvm::Error error =
          llvm::writeToOutput(canonicalPath(options.output), [&](llvm::raw_ostream &out) {
            out << contents;
            return llvm::Error::success();
          }))
    return failure("cannot write {0}", toString(std::move(error)));
  return llvm::Error::success();
}

/// Better to hear of it before a long run than after.
llvm::Error checkOutput(const Options &options) {
  const std::string file = canonicalPath(options.output);
  if (options.output.empty() || options.output == "-")
    return llvm::Error::success();
  if (sourceLanguage(file) || isHeader(file))
    return failure("-o would write over the source file '{0}'", options.output);
  if (llvm::sys::fs::is_directory(file) ||
      !llvm::sys::fs::is_directory(llvm::sys::path::parent_path(file)))
    return failure("cannot write '{0}': it is a folder, or its folder does not exist",
                   options.output);
  return llvm::Error::success();
}

llvm::Expected<ExitStatus> lint(const Options &options, const std::string &program) {
  auto plan = makePlan(options);
  if (!plan)
    return plan.takeError();
  Pool pool(program, options.jobs);
  Fixed fixed;
  if (options.fix || options.diff)
    fixed = fixAll(*plan, pool, options.unsafeFixes ? Safety::Unsafe : Safety::Safe);
  else
    fixed.left = carryOut(*plan, pool);
  if (llvm::Error error = options.fix && !options.diff ? save(fixed) : llvm::Error::success())
    return error;
  Report &report = options.diff ? fixed.found : fixed.left;
  if (options.fix || options.diff)
    report.notices.push_back(text("{0} {1} {2} in {3}", options.diff ? "would apply" : "applied",
                                  fixed.applied, fixed.applied == 1 ? "fix" : "fixes",
                                  counted(static_cast<double>(fixed.after.size()), "file")));
  const std::string here = canonicalPath(".");
  report.renameFiles([&](llvm::StringRef file) { return relativeTo(file, here); });

  const bool tables = options.command == Options::Command::Report;
  if (llvm::Error error = writeOutput(options, [&](llvm::raw_ostream &out) {
        if (options.diff) {
          for (const auto &[file, contents] : fixed.after)
            out << unifiedDiff(relativeTo(file, here), fixed.before.at(file), contents);
          return;
        }
        if (options.format == Options::Format::Json) {
          out << text("{0:2}\n", llvm::json::Value(reportToJson(report, tables)));
          return;
        }
        printFindings(out, report);
        if (tables)
          printTables(out, report);
      }))
    return error;
  chooseColor(llvm::errs(), options, llvm::errs().has_colors());
  printSummary(llvm::errs(), report);
  if (llvm::any_of(report.files,
                   [](const FileRecord &file) { return file.status == FileStatus::Failed; }))
    return Trouble;
  return llvm::any_of(report.findings, [](const Finding &f) { return f.level != Level::Note; })
             ? Found
             : Clean;
}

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
  if (options->command == Lint || options->command == Report)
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
  llvm::errs() << "lanelint: error: " << toString(status.takeError()) << "\n";
  return lanelint::Trouble;
}
