#include "clang-plugin/engine/LintStrings.h"

#include "clang-plugin/compile/KernelStrings.h"
#include "clang-plugin/engine/MissingHeaders.h"
#include "core/Files.h"
#include "core/Lines.h"
#include "core/NotAnalyzed.h"
#include "core/Suppression.h"
#include "core/Text.h"

namespace lanelint {

using llvm::StringRef;

namespace {

Request requestFor(const Request &outer, StringRef program, std::string source) {
  const CompileCommand &command = outer.command;
  Request request{
      {command.directory, command.file, isPython(command.file) ? command.arguments : Arguments{""}},
      outer.settings,
      outer.buffers,
      outer.cudaPath};
  llvm::append_range(request.command.arguments, Arguments{"-x", "cuda"});
  // load_inline puts PyTorch's headers ahead of the text.
  if (program.contains("load_inline") && !StringRef(source).contains("<torch/") &&
      !StringRef(source).contains("<ATen/"))
    llvm::append_range(request.command.arguments, torchStandInFlags());
  request.buffers[command.file] = std::move(source);
  request.settings.fixes = false;
  llvm::cantFail(request.settings.ignore({"simd-*"}));
  return request;
}

} // namespace

void lintKernelStrings(const Request &request,
                       llvm::function_ref<Answer(const Request &)> analyzeFile, Answer &answer) {
  const std::string &file = request.command.file;
  const std::string contents = contentsOf(file, request.buffers);
  const StringRef program = withoutBom(contents);
  std::vector<KernelString> strings =
      isPython(file) ? kernelStringsInPython(program) : kernelStringsInCxx(program);
  if (strings.empty() || !request.settings.anyEnabled(Processor::Gpu))
    return;
  Report report;
  for (KernelString &each : strings) {
    const Location where{file, Lines(program).lineOf(each.offset), 1};
    Answer own =
        each.isBuilt ? Answer() : analyzeFile(requestFor(request, program, std::move(each.source)));
    if (!each.isBuilt && own.report.files.front().status != FileStatus::Failed) {
      own.report.files.clear();
      report.append(std::move(own.report));
      continue;
    }
    report.findings.push_back(notAnalyzed(
        kSimtNotAnalyzed, where, "",
        text("the kernel in this string was not analyzed, because {0}",
             each.isBuilt ? "its text is built at run time" : "it does not compile by itself"),
        "keep the kernel in one literal, and pass what varies as macros, template arguments or "
        "parameters"));
    if (!each.isBuilt)
      report.findings.back().evidence = {
          StringRef(own.report.files.front().reason).split('\n').second.split('\n').first.str()};
  }
  report.normalize();
  llvm::append_range(report.notices, dropSuppressed(report.findings, [&](StringRef name) {
                       return contentsOf(name, request.buffers);
                     }));
  request.settings.applyTo(report.findings);
  answer.report.append(std::move(report));
  answer.report.normalize();
  if (answer.report.files.front().status != FileStatus::Failed)
    settleStatus(answer.report);
  answer.repeatable = false;
}

} // namespace lanelint
