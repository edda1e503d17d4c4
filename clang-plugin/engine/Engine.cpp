#include "clang-plugin/engine/Engine.h"

#include "clang-plugin/compile/flags/FrontendFlags.h"
#include "clang-plugin/engine/LintStrings.h"
#include "clang-plugin/engine/Linter.h"
#include "core/Cancellation.h"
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

Answer analyzeFile(const Request &request, Workspace &workspace,
                   const std::optional<DraftPlan> &draft = std::nullopt) {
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
  Linter linter(request, std::move(*build), workspace.preambles, draft);
  auto [answer, candidates] = linter.lint();
  Report &report = answer.report;
  report.keepPlaces([&](const Location &where) { return !settings.excludes(where.file); });
  report.normalize();
  const Report unsuppressed = report;
  const auto read = [&](llvm::StringRef file) { return contentsOf(file, request.buffers); };
  llvm::append_range(report.notices, dropSuppressed(report.findings, read));
  TrialResults trials = request.scope == Scope::Once || draft ? TrialResults() : workspace.trials;
  verifyFixes(
      std::move(candidates), unsuppressed, request.buffers, settings,
      [&](const EditedText &edited, const Focus &focus) { return linter.relint(edited, focus); },
      trials, report);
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

  const auto uses = linter.file().uses.find(false);
  if (request.scope == Scope::Once || isCancelled() ||
      report.files.front().status == FileStatus::Failed)
    return answer;
  const bool knowsUses =
      uses != linter.file().uses.end() && !dialectOf(linter.file().mode.language);
  if (!draft) {
    workspace.trials = std::move(trials);
    workspace.drafts.recordWhole(request, knowsUses ? uses->second : Uses(), report);
  } else if (knowsUses && workspace.drafts.accept(request, *draft, uses->second, report)) {
    answer.draftedLines = {draft->body.begin.line, draft->body.end.line};
  }
  return answer;
}

/// Empty if the edit needs a whole analysis.
std::optional<Answer> analyzeDraft(Request request, Workspace &workspace) {
  const std::optional<DraftPlan> plan = workspace.drafts.plan(request);
  if (!plan)
    return std::nullopt;
  // Whether a fix is legal can depend on any part of the file.
  request.settings.fixes = false;
  Answer answer = analyzeFile(request, workspace, plan);
  return answer.draftedLines ? std::optional(std::move(answer)) : std::nullopt;
}

void forgetOtherCommands(const Request &request, Workspace &workspace) {
  constexpr size_t kMostResults = 1000;
  std::string command = encode(Request{request.command, request.settings, {}, request.cudaPath});
  if (command != workspace.command)
    workspace.drafts = {};
  if (command != workspace.command || workspace.trials.size() > kMostResults)
    workspace.trials.clear();
  workspace.command = std::move(command);
}

} // namespace

Answer analyze(const Request &request, Workspace &workspace) {
  const std::string &file = request.command.file;
  if (request.scope != Scope::Once)
    forgetOtherCommands(request, workspace);
  std::optional<Answer> draft =
      request.scope == Scope::DraftIfPossible ? analyzeDraft(request, workspace) : std::nullopt;
  if (draft)
    return std::move(*draft);
  Answer answer = isPython(file) ? Answer{.report = {.files = {{file}}}, .sources = {file}}
                                 : analyzeFile(request, workspace);
  lintKernelStrings(
      request,
      [&](Request inner) {
        inner.scope = Scope::Once;
        return analyzeFile(inner, workspace);
      },
      answer);
  if (isCancelled())
    return Answer::failed(file, "the analysis was cancelled");
  quoteSources(answer.report.findings, request.buffers);
  return answer;
}

Answer analyze(const Request &request) {
  Workspace workspace;
  return analyze(request, workspace);
}

} // namespace lanelint
