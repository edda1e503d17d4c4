#include "clang-plugin/engine/Engine.h"

#include "clang-plugin/compile/FrontendFlags.h"
#include "clang-plugin/engine/Linter.h"
#include "core/Suppression.h"

#include <llvm/Support/TargetSelect.h>

namespace lanelint {

Answer analyze(const Request &request, Workspace &workspace) {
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
  if (settings.fixes)
    verifyFixes(
        std::move(candidates), unsuppressed, request.buffers, settings,
        [&](const Buffers &edited, const Focus &focus) { return linter.relint(edited, focus); },
        workspace.trials, report);
  // A fix can move a finding to another rule, which a comment may name.
  dropSuppressed(report.findings, read);
  settings.applyTo(report.findings);
  return answer;
}

Answer analyze(const Request &request) {
  Workspace workspace;
  return analyze(request, workspace);
}

} // namespace lanelint
