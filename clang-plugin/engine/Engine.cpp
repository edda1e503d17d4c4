#include "clang-plugin/engine/Engine.h"

#include "clang-plugin/compile/FrontendFlags.h"
#include "clang-plugin/compile/Preambles.h"
#include "clang-plugin/engine/Linter.h"
#include "clang-plugin/rewrites/Verifier.h"
#include "core/Suppression.h"

#include <llvm/Support/TargetSelect.h>

namespace lanelint {

Answer analyze(const Request &request, Preambles &preambles) {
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
  Linter linter(request, std::move(*build), preambles);
  auto [answer, candidates] = linter.lint();
  Report &report = answer.report;
  report.keepPlaces([&](const Location &where) { return !settings.excludes(where.file); });
  report.normalize();
  const Report unsuppressed = report;
  llvm::append_range(report.notices, dropSuppressed(report.findings, [&](llvm::StringRef file) {
                       return contentsOf(file, request.buffers);
                     }));
  if (settings.fixes)
    verifyFixes(
        std::move(candidates), unsuppressed, request.buffers, settings,
        [&](const Buffers &edited, llvm::ArrayRef<SourceSpan> focus) {
          return linter.relint(edited, focus);
        },
        report);
  settings.applyTo(report.findings);
  return answer;
}

Answer analyze(const Request &request) {
  Preambles preambles;
  return analyze(request, preambles);
}

} // namespace lanelint
