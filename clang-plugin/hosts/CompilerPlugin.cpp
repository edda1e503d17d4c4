// -fplugin=lanelint-plugin.so: findings as ordinary compiler warnings. The work is done in a
// worker, so the compiler's own AST and IR are never touched.
#include "clang-plugin/client/Workers.h"
#include "clang-plugin/hosts/Host.h"
#include "core/LlvmVersion.h"
#include "core/Text.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace lanelint {

using namespace clang;

namespace {

class Reporter : public ASTConsumer {
public:
  explicit Reporter(CompilerInstance &compiler) : compiler_(compiler) {}

  void HandleTranslationUnit(ASTContext & /*ast*/) override {
    if (compiler_.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    auto request = requestFor(compiler_);
    if (!request) {
      complain("lanelint did not analyze this file: " + toString(request.takeError()));
      return;
    }
    // A CUDA or HIP file is compiled once for each side, and each reports its own rules.
    if (const LangOptions &language = compiler_.getLangOpts(); language.CUDA)
      llvm::cantFail(request->settings.ignore({language.CUDAIsDevice ? "simd-*" : "simt-*"}));
    if (request->settings.excludes(request->command.file))
      return;
    const Report report = Workers().ask(*request).report;
    if (const std::string shortfall = shortfallOf(report); !shortfall.empty())
      complain(shortfall);
    for (const Finding &finding : report.findings)
      show(finding);
  }

private:
  /// Not a diagnostic, which -Werror would turn into a failed build.
  void complain(StringRef words) const {
    llvm::errs() << compiler_.getFrontendOpts().Inputs.front().getFile() << ": " << words << "\n";
  }

  void show(const Finding &finding) const {
    DiagnosticsEngine &diagnostics = compiler_.getDiagnostics();
    const HostPlaces places(compiler_.getSourceManager());
    const auto say = [&](DiagnosticsEngine::Level level, const Location &where,
                         const std::string &words) {
      DiagnosticBuilder builder =
          diagnostics.Report(places.locationOf(where), diagnostics.getCustomDiagID(level, "%0"));
      builder << words;
      return builder;
    };
    if (diagnostics.getIgnoreAllWarnings())
      return;
    auto level =
        diagnostics.getWarningsAsErrors() ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning;
    if (finding.level == Level::Note)
      level = DiagnosticsEngine::Remark;
    say(level, finding.where, text("{0} [lanelint-{1}]", finding.message, finding.rule))
        << places.rangeOf(finding);
    for (const auto &[where, note] : finding.placedNotes())
      say(DiagnosticsEngine::Note, where, note);
    for (const Fix &fix : finding.fixes)
      say(DiagnosticsEngine::Note, finding.where, describe(fix)) << ArrayRef(places.hintsOf(fix));
  }

  CompilerInstance &compiler_;
};

class Action : public PluginASTAction {
public:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    const InputKind kind = compiler.getFrontendOpts().Inputs.front().getKind();
    if (kind.isHeader() ||
        !llvm::is_contained({clang::Language::C, clang::Language::CXX, clang::Language::CUDA,
                             clang::Language::HIP, clang::Language::OpenCL},
                            kind.getLanguage()))
      return std::make_unique<ASTConsumer>();
    return std::make_unique<Reporter>(compiler);
  }
  bool ParseArgs(const CompilerInstance & /*compiler*/,
                 const std::vector<std::string> & /*arguments*/) override {
    return true;
  }
  /// After the main action, the compiler would keep its AST for longer.
  ActionType getActionType() override { return AddBeforeMainAction; }
};

[[maybe_unused]] const bool kRegistered = [] {
  if (!suitsHost("lanelint-plugin.so"))
    return false;
  static const FrontendPluginRegistry::Add<Action> registration("lanelint", "SIMD and GPU lint");
  return true;
}();

} // namespace
} // namespace lanelint
