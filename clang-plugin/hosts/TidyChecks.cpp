#include "clang-plugin/hosts/TidyChecks.h"

#include "clang-plugin/client/AscendKeywords.h"
#include "clang-plugin/hosts/Host.h"
#include "clang-plugin/hosts/TidyCommand.h"
#include "clang-plugin/hosts/TidyOptions.h"
#include "core/Catalogue.h"
#include "core/Text.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <mutex>

namespace lanelint {

using namespace clang;
using tidy::ClangTidyContext;

namespace {

/// The name under which a file that was not analyzed is reported.
constexpr StringRef kShortfall = "lanelint-not-analyzed";

/// The analysis of one file. Its checks are all made before the first of them runs.
struct FileRun {
  std::set<std::string> rules;
  std::optional<Report> report;
  /// As the user wrote it, if the host was given another text to parse.
  std::optional<std::string> source;
};

/// Lets the host parse a main file of Ascend C, and returns what it held.
std::optional<std::string> respellForHost(CompilerInstance &compiler) {
  SourceManager &sources = compiler.getSourceManager();
  const OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID());
  if (!main || !llvm::is_contained(llvm::make_first_range(compiler.getPreprocessorOpts().Macros),
                                   "LANELINT_ASCEND"))
    return std::nullopt;
  std::string written = sources.getBufferData(sources.getMainFileID()).str();
  std::string respelled = written;
  respellAscendKeywords(respelled);
  sources.overrideFileContents(*main,
                               llvm::MemoryBuffer::getMemBufferCopy(respelled, main->getName()));
  return written;
}

class Runs {
public:
  explicit Runs(TidyHost given) : host(std::move(given)) {}

  std::shared_ptr<FileRun> join(const ClangTidyContext &context, const std::string &rule) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(runs_, [](const auto &entry) { return entry.second.expired(); });
    std::shared_ptr<FileRun> run = runs_[&context].lock();
    if (!run || run->rules.contains(rule))
      runs_[&context] = run = std::make_shared<FileRun>();
    run->rules.insert(rule);
    return run;
  }

  const TidyHost host;

private:
  std::mutex mutex_;
  std::map<const ClangTidyContext *, std::weak_ptr<FileRun>> runs_;
};

class Check : public tidy::ClangTidyCheck {
public:
  Check(StringRef name, ClangTidyContext *context, const RuleInfo &rule,
        const std::shared_ptr<Runs> &runs)
      : ClangTidyCheck(name, context), context_(*context), rule_(rule), host_(runs->host),
        run_(runs->join(*context, rule.name)) {}

  [[nodiscard]] bool isLanguageVersionSupported(const LangOptions &language) const override {
    // Without a database, clangd reads a header as Objective-C++.
    return (!language.ObjC || (host_.isEditor && language.IsHeaderFile)) &&
           !language.OpenCLCPlusPlus &&
           (language.CUDA ||
            rule_.id().processor() == (language.OpenCL ? Processor::Gpu : Processor::Cpu));
  }

  void registerPPCallbacks(const SourceManager & /*sources*/, Preprocessor *preprocessor,
                           Preprocessor * /*expander*/) override {
    compiler_ = dynamic_cast<CompilerInstance *>(&preprocessor->getModuleLoader());
    if (compiler_ && !run_->source)
      run_->source = respellForHost(*compiler_);
  }

  void registerMatchers(ast_matchers::MatchFinder *finder) override {
    finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult &match) override {
    const SourceManager &sources = *match.SourceManager;
    if (!run_->report) {
      run_->report = analyze();
      // A file that the host cannot compile either has its errors shown already.
      if (!match.Context->getDiagnostics().hasErrorOccurred())
        showShortfall(sources.getLocForStartOfFile(sources.getMainFileID()));
    }
    for (const Finding &finding : run_->report->findings)
      if (finding.rule == rule_.id())
        show(finding, sources);
  }

private:
  [[nodiscard]] Report analyze() const {
    auto request =
        compiler_ ? requestFor(*compiler_) : failure("the compile command is out of reach");
    if (llvm::Error error = request ? applyTidyOptions(context_.getOptions().CheckOptions, *request)
                                    : request.takeError())
      return Answer::failed("", toString(std::move(error))).report;
    if (run_->source)
      request->buffers[request->command.file] = *run_->source;
    if (!host_.isEditor && !context_.getOptions().ExtraArgs &&
        !context_.getOptions().ExtraArgsBefore)
      useGccCommand(*request);
    if (request->settings.excludes(request->command.file))
      return {.files = {{request->command.file}}};
    for (const RuleInfo &rule : allRules())
      if (!run_->rules.contains(rule.name))
        request->settings.disabled.insert(rule.name);
    return host_.ask(std::move(*request)).report;
  }

  void showShortfall(SourceLocation where) {
    const std::string shortfall = shortfallOf(*run_->report);
    // clangd has met a missing header in its preamble, whose errors a check does not see.
    if (shortfall.empty() || (host_.isEditor && StringRef(shortfall).contains("' file not found")))
      return;
    // clang-tidy drops what comes under a name that its globs leave out.
    if (host_.isEditor || context_.isCheckEnabled(kShortfall))
      context_.diag(kShortfall, where, "%0") << shortfall;
    else
      diag(where, "%0") << shortfall;
  }

  void show(const Finding &finding, const SourceManager &sources) {
    const HostPlaces places(sources);
    const SourceLocation where = places.locationOf(finding.where);
    if (where.isInvalid())
      return;
    auto level = finding.level == Level::Note ? DiagnosticIDs::Remark : DiagnosticIDs::Warning;
    if (finding.level == Level::Error && host_.isEditor)
      level = DiagnosticIDs::Error;
    const bool carriesFix =
        !host_.isEditor && !finding.fixes.empty() && finding.fixes.front().safety == Safety::Safe;
    diag(where, "%0", level) << finding.message << places.rangeOf(finding)
                             << ArrayRef(carriesFix ? places.hintsOf(finding.fixes.front())
                                                    : std::vector<FixItHint>());
    for (const auto &[place, note] : finding.placedNotes())
      if (const SourceLocation at = places.locationOf(place); at.isValid())
        diag(at, "%0", DiagnosticIDs::Note) << note;
    for (const Fix &fix : finding.fixes) {
      // clangd edits only the file that it checks, and drops a note that would edit another.
      const bool wordsOnly =
          host_.isEditor
              ? llvm::any_of(fix.edits,
                             [&](const Edit &edit) { return edit.file != finding.where.file; })
              : carriesFix;
      diag(where, "%0", DiagnosticIDs::Note)
          << describe(fix) << ArrayRef(wordsOnly ? std::vector<FixItHint>() : places.hintsOf(fix));
    }
  }

  ClangTidyContext &context_;
  const RuleInfo &rule_;
  TidyHost host_;
  std::shared_ptr<FileRun> run_;
  CompilerInstance *compiler_ = nullptr;
};

} // namespace

void registerChecks(tidy::ClangTidyCheckFactories &factories, TidyHost host) {
  const auto runs = std::make_shared<Runs>(std::move(host));
  for (const RuleInfo &rule : allRules())
    factories.registerCheckFactory("lanelint-" + rule.name,
                                   [runs, &rule](StringRef name, ClangTidyContext *context) {
                                     return std::make_unique<Check>(name, context, rule, runs);
                                   });
}

} // namespace lanelint
