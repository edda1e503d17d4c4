#include "clang-plugin/engine/Engine.h"

#include "clang-plugin/compile/flags/FrontendFlags.h"
#include "clang-plugin/engine/LintStrings.h"
#include "clang-plugin/engine/Linter.h"
#include "core/Lines.h"
#include "core/Paths.h"
#include "core/Suppression.h"

#include <llvm/Support/TargetSelect.h>

namespace lanelint {

namespace {

/// The findings must be sorted.
void quoteSources(std::vector<Finding> &findings, const Buffers &buffers) {
  for (auto next = findings.begin(); next != findings.end();) {
    const std::string file = next->where.file;
    const std::string contents = contentsOf(file, buffers);
    const Lines lines(withoutBom(contents));
    for (; next != findings.end() && next->where.file == file; ++next)
      next->source = quoteOfLine(lines[next->where.line]);
  }
}

Answer analyzeFile(const Request &request, Workspace &workspace) {
  [[maybe_unused]] static const bool targetsReady = [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    return true;
  }();
  auto build = request.fromFrontend ? interpretFrontendFlags(request.command.arguments)
                                    : interpret(request.command);
  if (!build)
    return Answer::failed(request.command.file, toString(build.takeError()));

  const Settings &settings = request.settings;
  workspace.preambles.distrust();
  Linter linter(request, std::move(*build), workspace.preambles);
  auto [answer, candidates] = linter.lint();
  Report &report = answer.report;
  report.keepPlaces([&](const Location &where) { return !settings.excludes(where.file); });
  report.normalize();
  const Report unsuppressed = report;
  const auto read = [&](llvm::StringRef file) { return contentsOf(file, request.buffers); };
  llvm::append_range(report.notices, dropSuppressed(report.findings, read));
  // Only an editor, which sends its text along, asks for the same file again with little changed.
  constexpr size_t kMostResults = 1000;
  std::string command = encode(Request{request.command, settings, {}, request.cudaPath});
  if (request.buffers.empty() || command != workspace.trialsFor ||
      workspace.trials.size() > kMostResults)
    workspace.trials.clear();
  workspace.trialsFor = std::move(command);
  verifyFixes(
      std::move(candidates), unsuppressed, request.buffers, settings,
      [&](const EditedText &edited, const Focus &focus) { return linter.relint(edited, focus); },
      workspace.trials, report);
  if (!settings.fixes)
    for (Finding &finding : report.findings)
      finding.fixes.clear();
  // A fix can move a finding to another rule, which a comment may name.
  dropSuppressed(report.findings, read);
  settings.applyTo(report.findings);
  linter.addHeat(report);
  answer.inputs = linter.file().inputs;
  // A finding at such a launch quotes its file, and obeys its comments.
  for (const KernelLink &link : request.launchesElsewhere)
    noteInput(answer.inputs, link.where.file, stampOfFile(link.where.file));
  answer.repeatable = linter.file().repeatable && request.buffers.empty() &&
                      report.files.front().status != FileStatus::Failed;
  return answer;
}

} // namespace

Answer analyze(const Request &request, Workspace &workspace) {
  const std::string &file = request.command.file;
  Answer answer = isPython(file) ? Answer{.report = {.files = {{file}}}, .sources = {file}}
                                 : analyzeFile(request, workspace);
  lintKernelStrings(
      request, [&](const Request &inner) { return analyzeFile(inner, workspace); }, answer);
  quoteSources(answer.report.findings, request.buffers);
  return answer;
}

Answer analyze(const Request &request) {
  Workspace workspace;
  return analyze(request, workspace);
}

} // namespace lanelint
