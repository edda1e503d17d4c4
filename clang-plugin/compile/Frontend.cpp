#include "clang-plugin/compile/Frontend.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/compile/DeferredCodeGen.h"
#include "clang-plugin/compile/FileSystems.h"
#include "clang-plugin/compile/Invocation.h"
#include "clang-plugin/compile/preamble/FirstIncludes.h"
#include "clang-plugin/compile/preamble/Preambles.h"
#include "clang-plugin/compile/recovery/BrokenCode.h"
#include "clang-plugin/compile/recovery/ErrorLog.h"
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "clang-plugin/compile/toolchain/MacroViews.h"
#include "clang-plugin/compile/toolchain/TargetPragmas.h"
#include "core/Cancellation.h"
#include "core/Text.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/Version.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ConvertUTF.h>

namespace lanelint {

using namespace clang;

namespace {

/// What one attempt to compile does differently from the one before.
struct Attempt {
  SharedObjects sharedObjects;
  bool emitUnused = true;
  bool keepAssertions = true;
};

class HeaderSkipper : public PPCallbacks {
public:
  HeaderSkipper(ArrayRef<std::string> optional, std::vector<std::string> &missing)
      : optional_(optional), missing_(missing) {}

  bool FileNotFound(StringRef name) override {
    if (llvm::none_of(optional_, [&](StringRef start) { return name.starts_with(start); }))
      return false;
    if (!llvm::is_contained(missing_, quote(name)))
      missing_.push_back(quote(name));
    return true;
  }

private:
  ArrayRef<std::string> optional_;
  std::vector<std::string> &missing_;
};

bool isHostSide(const LangOptions &language) { return language.CUDA && !language.CUDAIsDevice; }

/// Has the parser skip the bodies that the job does not need, and calls `finish` at the end.
std::unique_ptr<ASTConsumer> consumerFor(const FrontendJob &job, CompilerInstance &compiler,
                                         std::vector<std::string> &missing,
                                         DeferredCodeGen::Finish finish) {
  compiler.getFrontendOpts().SkipFunctionBodies =
      isHostSide(compiler.getLangOpts()) || !job.unparsed.empty();
  swapMacroViews(compiler.getPreprocessor(), job.identity);
  compiler.getPreprocessor().addPPCallbacks(
      std::make_unique<HeaderSkipper>(job.optionalHeaders, missing));
  const auto isNeedless = [&job](const FunctionDecl &function) {
    const ASTContext &ast = function.getASTContext();
    // A library's templates may inline a member or an operator that the user's code never names.
    return (isHostSide(ast.getLangOpts()) && isDeviceOnly(function)) ||
           (function.getIdentifier() &&
            (!isa<CXXMethodDecl>(function) ||
             (function.isOutOfLine() && !function.isInlined() && !function.isTemplated())) &&
            job.unparsed.contains(function.getName().str()) &&
            !ast.getSourceManager().isInSystemHeader(function.getLocation()));
  };
  return std::make_unique<DeferredCodeGen>(isNeedless, std::move(finish));
}

bool isDefinedKernel(const llvm::Function &function) {
  return !function.isDeclaration() && function.hasKernelCallingConv();
}

class ComplaintLog : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &info) override {
    if (level < DiagnosticsEngine::Warning || !info.hasSourceManager())
      return;
    SmallString<128> message;
    info.FormatDiagnostic(message);
    complaints.push_back(
        {Locator(info.getSourceManager())(info.getLocation()), message.str().str()});
  }

  std::vector<Complaint> complaints;
};

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const FrontendJob &job, const Preamble *preamble,
              llvm::function_ref<void(ASTContext &)> use)
      : job_(job), preamble_(preamble), use_(use) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    return consumerFor(job_, compiler, missing_, [&](ASTContext &ast, DeferredCodeGen &) {
      narrowTraversal(compiler, preamble_);
      use_(ast);
    });
  }

private:
  const FrontendJob &job_;
  const Preamble *preamble_;
  llvm::function_ref<void(ASTContext &)> use_;
  std::vector<std::string> missing_;
};

class Action : public ASTFrontendAction {
public:
  Action(const FrontendJob &job, ErrorLog &errors, const Attempt &attempt, const Preamble *preamble,
         llvm::function_ref<void(CompiledUnit &)> use)
      : job_(job), errors_(errors), attempt_(attempt), preamble_(preamble), use_(use) {}

  bool parsed = false;
  /// There were errors, and assertions were compiled that the build leaves out.
  bool blamesAssertions = false;
  bool finished = false;
  /// The headers that were not found, and were passed over.
  std::vector<std::string> missing;
  /// With the errors that were passed over.
  std::optional<CompileFailure> asLogged;

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    if (job_.obeysTargetPragmas)
      targetPragmas_.listen(compiler.getPreprocessor());
    return consumerFor(job_, compiler, missing, [this](ASTContext &ast, DeferredCodeGen &deferred) {
      generate(ast, deferred);
    });
  }

private:
  void generate(ASTContext &ast, DeferredCodeGen &deferred) {
    CompilerInstance &compiler = getCompilerInstance();
    asLogged = errors_.failure("it does not compile", missing);
    const Location firstError = errors_.firstPlace(ast.getSourceManager());
    // Ascend's vector API and the missing headers leave errors in declarations too.
    const bool lacksDeclarations = job_.language == Language::Ascend || !missing.empty();
    const bool hasAssertions = compiler.getPreprocessor().isMacroDefined("__LANELINT_ASSERTIONS");
    ErrorLog::Tolerated tolerated;
    if (ast.getLangOpts().CUDAIsDevice && (lacksDeclarations || !hasAssertions))
      tolerated = errors_.tolerate(ast, lacksDeclarations,
                                   !missing.empty() && job_.language != Language::Ascend);
    if (!errors_.empty()) {
      blamesAssertions = hasAssertions;
      return;
    }
    if (!tolerated.places.empty())
      compiler.getDiagnostics().Reset(/*soft=*/true);
    parsed = true;
    narrowTraversal(compiler, preamble_);
    targetPragmas_.apply(ast);
    if (attempt_.emitUnused && !isDeviceSide(ast.getLangOpts()))
      keepUnusedFunctions(ast, /*stores=*/!job_.unparsed.empty());

    llvm::LLVMContext context;
    const std::unique_ptr<CodeGenerator> generator =
        CreateLLVMCodeGen(compiler, getCurrentFile(), context);
    {
      const HiddenBodies hidden(lacksDeclarations || !tolerated.places.empty()
                                    ? unfitForLanes(ast, tolerated.places)
                                    : std::vector<const FunctionDecl *>());
      deferred.replay(ast, *generator);
    }
    llvm::Module *module = generator->GetModule();
    if (!module || !errors_.empty())
      return;
    const ast::CallGraph calls(ast);
    CompiledUnit unit{
        ast,
        calls,
        compiler.getPreprocessor(),
        *module,
        [&](StringRef mangled) { return generator->GetDeclForMangledName(mangled); },
        [&](const std::function<void(llvm::PassBuilder &)> &customize) {
          CodeGenOptions &options = compiler.getCodeGenOpts();
          options.PassBuilderCallbacks = {customize};
          emitBackendOutput(compiler, options, compiler.getTarget().getDataLayoutString(), module,
                            Backend_EmitNothing,
                            compiler.getFileManager().getVirtualFileSystemPtr(), nullptr);
        },
        compiler.getCodeGenOpts().VectorizeLoop != 0,
        tolerated.inHostCode,
        filesOf(compiler, preamble_),
        job_.language == Language::Ascend ? tolerated.outsideHostCode : std::vector<Location>(),
        missing,
        firstError,
        attempt_.emitUnused,
        tolerated.harmsLanes};
    if (tolerated.harmsLanes && llvm::none_of(*module, isDefinedKernel))
      return;
    use_(unit);
    finished = true;
  }

  const FrontendJob &job_;
  ErrorLog &errors_;
  const Attempt &attempt_;
  const Preamble *preamble_;
  llvm::function_ref<void(CompiledUnit &)> use_;
  TargetPragmas targetPragmas_;
};

void configure(CompilerInvocation &invocation, const FrontendJob &job, const Attempt &attempt) {
  if (attempt.keepAssertions)
    invocation.getHeaderSearchOpts().AddPath(text("{0}/assertions", kEmbeddedFolder),
                                             frontend::Angled, false, true);
  invocation.getFrontendOpts().DisableFree = false;
  // A module was compiled without the flags that lanelint adds.
  invocation.getPreprocessorOpts().DisablePCHOrModuleValidation =
      DisableValidationForModuleKind::Module;
  invocation.getDiagnosticOpts().ErrorLimit = 0;
  invocation.getDiagnosticOpts().ShowCarets = false;
  CodeGenOptions &options = invocation.getCodeGenOpts();
  options.DisableFree = false;
  options.ClearASTBeforeBackend = false;
  options.DiscardValueNames = false;
  options.VerifyModule = false;
  options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  options.DebugColumnInfo = true;
  options.DebugCompilationDir = job.directory;
  // Lifetime markers route every `break` and `return` through a switch that the source lacks.
  options.DisableLifetimeMarkers = isDeviceSide(invocation.getLangOpts());
}

/// Makes `invocation` and `files` use a preamble, if there is one for the job.
std::shared_ptr<const Preamble> attachPreamble(const FrontendJob &job, const Attempt &attempt,
                                               CompilerInvocation &invocation,
                                               Preamble::Files &files) {
  const auto main = files->getBufferForFile(job.file);
  if (!main || !job.preambles || !invocation.getHeaderSearchOpts().PrebuiltModuleFiles.empty() ||
      !invocation.getHeaderSearchOpts().PrebuiltModulePaths.empty())
    return nullptr;
  std::string flags = text("{0}\n{1} {2}\n{3}", job.directory, languageName(job.language),
                           attempt.keepAssertions, llvm::join(job.flags, "\n"));
  for (const auto &[file, offsets] : attempt.sharedObjects)
    if (file != job.file)
      flags += text("\n{0} {1}", file, llvm::make_range(offsets.begin(), offsets.end()));
  const StringRef source = (*main)->getBuffer();
  std::vector<Directive> directives =
      firstIncludes(job.file, source, *files, invocation.getLangOpts());
  llvm::append_range(directives, leadingDirectives(source, invocation.getLangOpts()));
  auto preamble = job.preambles->find(
      job, flags, directives,
      [&](std::string name, std::shared_ptr<const Preamble> parent, ArrayRef<Directive> leading) {
        const auto made = std::make_shared<Preamble>(Preamble{std::move(name), std::move(parent)});
        return made->build(job, invocation, fileSystemFor(job, attempt.sharedObjects, made->inputs),
                           leading)
                   ? made
                   : nullptr;
      });
  if (preamble)
    preamble->attach(invocation, files,
                     preamble->directives == 0 ? 0 : directives[preamble->directives - 1].end);
  for (const Preamble *part = preamble.get(); part; part = part->parent.get())
    for (const auto &[path, stamp] : part->inputs)
      noteInput(*job.inputs, path, stamp);
  return preamble;
}

} // namespace

std::string clangVersion() { return getClangFullVersion(); }

std::optional<CompileFailure> compile(const FrontendJob &job,
                                      llvm::function_ref<void(CompiledUnit &)> use) {
  if (llvm::hasUTF16ByteOrderMark(
          llvm::arrayRefFromStringRef<char>(contentsOf(job.file, *job.buffers))))
    return CompileFailure{"it is in UTF-16, which compilers do not read; save it as UTF-8"};
  for (Attempt attempt{.emitUnused = !job.asBuilt, .keepAssertions = !job.asBuilt};;) {
    if (isCancelled())
      return CompileFailure{"the analysis was cancelled"};
    auto files = fileSystemFor(job, attempt.sharedObjects, *job.inputs);
    if (!files)
      return CompileFailure{text("the command's directory '{0}' does not exist", job.directory)};
    ErrorLog errors;
    std::shared_ptr<CompilerInvocation> invocation = invocationFor(job, files, errors);
    if (!invocation || !errors.empty())
      return errors.failure("Clang does not accept the flags");
    configure(*invocation, job, attempt);
    const auto preamble = attachPreamble(job, attempt, *invocation, files);

    CompilerInstance compiler(std::move(invocation));
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    Action action(job, errors, attempt, preamble.get(), use);
    compiler.ExecuteAction(action);
    if (action.finished)
      return std::nullopt;
    if (attempt.sharedObjects.empty() && !errors.sharedObjects().empty())
      attempt.sharedObjects = errors.sharedObjects();
    else if (action.blamesAssertions && attempt.keepAssertions)
      // An assertion may name what only a debug build declares.
      attempt.keepAssertions = false;
    else if (action.parsed && attempt.emitUnused && !dialectOf(job.language))
      // A function that nobody calls may need a processor that this build does not name.
      attempt.emitUnused = false;
    else
      return errors.empty() && action.asLogged
                 ? action.asLogged
                 : errors.failure("it does not compile", action.missing);
  }
}

std::vector<Complaint> parse(const FrontendJob &job, ArrayRef<std::string> warningFlags,
                             llvm::function_ref<void(ASTContext &)> use) {
  const Attempt attempt;
  auto files = fileSystemFor(job, attempt.sharedObjects, *job.inputs);
  ErrorLog errors;
  std::shared_ptr<CompilerInvocation> invocation =
      files ? invocationFor(job, files, errors) : nullptr;
  if (!invocation)
    return {};
  configure(*invocation, job, attempt);
  const auto preamble = attachPreamble(job, attempt, *invocation, files);
  DiagnosticOptions &options = invocation->getDiagnosticOpts();
  options.IgnoreWarnings = llvm::is_contained(warningFlags, "-w");
  options.Pedantic = llvm::is_contained(warningFlags, "-pedantic");
  options.Warnings = {"no-unknown-warning-option"};
  for (StringRef flag : warningFlags)
    if (flag.consume_front("-W"))
      options.Warnings.push_back(flag.str());

  ComplaintLog log;
  CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&log, /*ShouldOwnClient=*/false);
  ParseAction action(job, preamble.get(), use);
  compiler.ExecuteAction(action);
  return std::move(log.complaints);
}

} // namespace lanelint
