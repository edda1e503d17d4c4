#include "clang-plugin/engine/LintPass.h"

#include "clang-plugin/facts/LoopWeights.h"
#include "clang-plugin/rewrites/Rewrite.h"
#include "core/Cancellation.h"
#include "core/Text.h"
#include "passes/source/Focus.h"
#include "passes/source/Heat.h"

namespace lanelint {

FileState::FileState(const Request &asked, Build command, Preambles &preambles)
    : request(asked), build(std::move(command)),
      // What is left of the time limit is for handing in the results.
      deadline(std::chrono::steady_clock::now() +
               std::chrono::milliseconds(request.settings.timeoutSeconds * 850ULL)),
      jobs(request, preambles, inputs) {
  for (const std::string &file : build.responseFiles)
    noteInput(inputs, file, stampOfFile(file));
}

llvm::Expected<GccAnswer> FileState::askGcc(const Build &flags, const Buffers &buffers) {
  auto compiler =
      trustedCompiler(flags.program, request.command.directory, request.allowedCompilers);
  if (!compiler)
    return compiler.takeError();
  auto answer = lanelint::askGcc(*compiler, flags, mode.language, request.command, buffers, sources,
                                 (secondsUntil(deadline) + 1) / 2);
  // A fix may well fail to compile, and will do so again.
  repeatable &= answer || &buffers != &request.buffers;
  return answer;
}

LintPass::LintPass(FileState &state, const Buffers &text, const Focus *wanted)
    : file(state), settings(file.request.settings), build(file.build), buffers(text),
      focus(wanted) {
  if (focus) {
    llvm::append_range(build.clangFlags, focus->flags);
    llvm::append_range(build.gccFlags, focus->flags);
  }
  answer.report.files.push_back({file.request.command.file});
}

FrontendJob LintPass::job(const JudgedGpu *gpu, Side side) {
  FrontendJob made = file.jobs.make(build, file.mode, buffers, gpu, side);
  const auto uses = file.uses.find(side == Side::Device);
  if (focus && uses != file.uses.end())
    made.unparsed = uses->second.apartFrom(focus->unedited);
  if (file.draft)
    made.unparsed.insert(file.draft->unparsed.begin(), file.draft->unparsed.end());
  if (!firstJob)
    firstJob = made;
  return made;
}

bool LintPass::mustStop() {
  return ranLate |= isCancelled() || std::chrono::steady_clock::now() > file.deadline;
}

SourceIndex LintPass::index(const CompiledUnit &unit) {
  SourceIndex made = indexSource(unit.ast, unit.calls);
  made.facts.systemFiles = unit.files.system;
  made.facts.hasUnusedFunctions = unit.hasUnusedFunctions;
  llvm::append_range(answer.sources, unit.files.user);
  file.sources.insert(unit.files.user.begin(), unit.files.user.end());
  if (!unit.missingHeaders.empty())
    notice(text("not found, and left out: {0}", listed(unit.missingHeaders)));
  if (focus && !focus->spans.empty())
    narrowTo(focus->spans, unit.module, SourceMap(made.facts));
  else if (file.draft)
    narrowTo(file.draft->body, unit.module, SourceMap(made.facts));
  if (!focus && file.request.scope != Scope::Once && !dialectOf(file.mode.language))
    file.uses.try_emplace(false, unit.calls, unit.ast);
  return made;
}

void LintPass::publish(Report found, CompiledUnit &unit, const SourceMap &map, bool fixable) {
  if (isCancelled())
    return;
  if (file.draft && !focus)
    found.keepPlaces([&](const Location &where) { return file.draft->body.contains(where); });
  found.normalize();
  noteLastLines(found, map);
  if (!focus)
    weighLoops(found, unit.ast, unit.calls, map);
  if (fixable)
    propose(found, unit);
  answer.report.append(std::move(found));
}

void LintPass::propose(const Report &found, CompiledUnit &unit) {
  // The later steps of a sequence are needed even if it only serves to set a level.
  Settings wanted = settings;
  wanted.fixes |= focus != nullptr;
  std::vector<const Finding *> findings;
  for (const Finding &finding : found.findings)
    if (needsCandidates(finding, wanted) &&
        (!focus || llvm::any_of(focus->continued, [&](const SourceSpan &span) {
          return span.contains(finding.where);
        })))
      findings.push_back(&finding);
  if (findings.empty())
    return;
  const RewriteContext context(unit, buffers, found, build,
                               dialectOf(file.mode.language).value_or(Dialect::Cuda));
  llvm::append_range(candidates, proposeFixes(findings, context, wanted));
  if (!candidates.empty() && !focus)
    file.uses.try_emplace(isDeviceSide(unit.ast.getLangOpts()), context.calls, unit.ast);
}

} // namespace lanelint
