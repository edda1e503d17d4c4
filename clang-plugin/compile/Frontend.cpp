#include "clang-plugin/compile/Frontend.h"

#include "clang-plugin/compile/Cuda.h"
#include "clang-plugin/compile/DeferredCodeGen.h"
#include "clang-plugin/compile/ErrorLog.h"
#include "clang-plugin/compile/Preambles.h"
#include "core/Text.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace lanelint {

using namespace clang;
namespace vfs = llvm::vfs;

namespace {

/// What one attempt to compile does differently from the one before.
struct Attempt {
  SharedObjects sharedObjects;
  bool emitUnused = true;
  bool keepAssertions = true;
};

class Action : public ASTFrontendAction {
public:
  Action(ErrorLog &errors, const Attempt &attempt, llvm::function_ref<void(CompiledUnit &)> use)
      : errors_(errors), attempt_(attempt), use_(use) {}

  bool parsed = false;
  /// There were errors, and assertions were compiled that the build leaves out.
  bool blamesAssertions = false;
  bool finished = false;

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<DeferredCodeGen>(
        [this](ASTContext &ast, DeferredCodeGen &deferred) { generate(ast, deferred); });
  }

private:
  void generate(ASTContext &ast, DeferredCodeGen &deferred) {
    CompilerInstance &compiler = getCompilerInstance();
    std::string hostErrors;
    if (!errors_.empty()) {
      blamesAssertions = compiler.getPreprocessor().isMacroDefined("__LANELINT_ASSERTIONS");
      if (blamesAssertions || !ast.getLangOpts().CUDAIsDevice || !errors_.allInHostBodies(ast))
        return;
      hostErrors = errors_.take();
      compiler.getDiagnostics().Reset(/*soft=*/true);
    }
    parsed = true;
    if (attempt_.emitUnused && !ast.getLangOpts().CUDAIsDevice)
      keepUnusedFunctions(ast);

    llvm::LLVMContext context;
    const std::unique_ptr<CodeGenerator> generator =
        CreateLLVMCodeGen(compiler, getCurrentFile(), context);
    deferred.replay(ast, *generator);
    llvm::Module *module = generator->GetModule();
    if (!module || !errors_.empty())
      return;
    CompiledUnit unit{ast,
                      *module,
                      [&](StringRef mangled) { return generator->GetDeclForMangledName(mangled); },
                      [&](const std::function<void(llvm::PassBuilder &)> &customize) {
                        CodeGenOptions &options = compiler.getCodeGenOpts();
                        options.PassBuilderCallbacks = {customize};
                        emitBackendOutput(
                            compiler, options, compiler.getTarget().getDataLayoutString(), module,
                            Backend_EmitNothing,
                            compiler.getFileManager().getVirtualFileSystemPtr(), nullptr);
                      },
                      compiler.getCodeGenOpts().VectorizeLoop != 0,
                      hostErrors};
    use_(unit);
    finished = true;
  }

  ErrorLog &errors_;
  const Attempt &attempt_;
  llvm::function_ref<void(CompiledUnit &)> use_;
};

IntrusiveRefCntPtr<vfs::FileSystem> fileSystemFor(const FrontendJob &job, const Attempt &attempt) {
  const auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const EmbeddedFile &header : embeddedHeaders())
    memory->addFile(kEmbeddedFolder + "/" + header.name, 0,
                    llvm::MemoryBuffer::getMemBuffer(header.text));
  if (job.buffers)
    for (const auto &[path, contents] : *job.buffers)
      memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(contents));
  const auto overlay =
      llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::createPhysicalFileSystem());
  overlay->pushOverlay(memory);
  if (overlay->setCurrentWorkingDirectory(job.directory))
    return nullptr;
  if (job.language != Language::Cuda)
    return overlay;
  std::vector<std::string> untouched = job.toolkitFolders;
  untouched.insert(untouched.end(), {"/usr/lib", "/usr/include", kEmbeddedFolder.str()});
  return curingFileSystem(overlay, std::move(untouched), attempt.sharedObjects);
}

void configure(CompilerInvocation &invocation, const FrontendJob &job, const Attempt &attempt) {
  if (attempt.keepAssertions)
    invocation.getHeaderSearchOpts().AddPath(text("{0}/assertions", kEmbeddedFolder),
                                             frontend::Angled, false, true);
  invocation.getFrontendOpts().DisableFree = false;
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
  options.DisableLifetimeMarkers = invocation.getLangOpts().CUDAIsDevice;
}

std::shared_ptr<CompilerInvocation> invocationFor(const FrontendJob &job,
                                                  const IntrusiveRefCntPtr<vfs::FileSystem> &files,
                                                  ErrorLog &errors) {
  std::vector<const char *> arguments;
  if (!job.forFrontend)
    arguments = {LANELINT_CLANG_DRIVER,
                 job.language == Language::C ? "--driver-mode=gcc" : "--driver-mode=g++",
                 "--no-default-config"};
  for (const std::string &flag : job.flags)
    arguments.push_back(flag.c_str());
  arguments.insert(arguments.end(),
                   {"-fsyntax-only", "-w", "-x", languageName(job.language), job.file.c_str()});
  DiagnosticOptions options;
  const auto diagnostics = CompilerInstance::createDiagnostics(*files, options, &errors, false);
  if (!job.forFrontend)
    return createInvocation(arguments, {.Diags = diagnostics, .VFS = files});
  auto invocation = std::make_shared<CompilerInvocation>();
  return CompilerInvocation::CreateFromArgs(*invocation, arguments, *diagnostics) ? invocation
                                                                                  : nullptr;
}

/// All that bears on the headers besides their files on disk.
std::string preambleKey(const FrontendJob &job, const Attempt &attempt) {
  std::string key =
      text("{0} {1} {2} {3} {4} {5}\n", job.directory, job.file, languageName(job.language),
           llvm::join(job.flags, " "), attempt.keepAssertions, attempt.sharedObjects.size());
  if (job.buffers)
    for (const auto &[file, contents] : *job.buffers)
      if (file != job.file)
        key += text("{0} {1}\n", file, llvm::xxh3_64bits(contents));
  return key;
}

} // namespace

std::string contentsOf(StringRef file, const Buffers &buffers) {
  if (const auto unsaved = buffers.find(file.str()); unsaved != buffers.end())
    return unsaved->second;
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

llvm::Error compile(const FrontendJob &job, llvm::function_ref<void(CompiledUnit &)> use) {
  for (Attempt attempt;;) {
    auto files = fileSystemFor(job, attempt);
    if (!files)
      return failure("the command's directory '{0}' does not exist", job.directory);
    ErrorLog errors;
    std::shared_ptr<CompilerInvocation> invocation = invocationFor(job, files, errors);
    if (!invocation || !errors.empty())
      return failure("Clang does not accept the flags:\n{0}", errors.take());
    configure(*invocation, job, attempt);
    if (auto main = files->getBufferForFile(job.file); main && job.preambles)
      job.preambles->attach(preambleKey(job, attempt), std::move(*main), *invocation, files);

    CompilerInstance compiler(std::move(invocation));
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    Action action(errors, attempt, use);
    compiler.ExecuteAction(action);
    if (action.finished)
      return llvm::Error::success();
    if (attempt.sharedObjects.empty() && !errors.sharedObjects().empty())
      attempt.sharedObjects = errors.sharedObjects();
    else if (action.blamesAssertions && attempt.keepAssertions)
      // An assertion may name what only a debug build declares.
      attempt.keepAssertions = false;
    else if (action.parsed && attempt.emitUnused && job.language != Language::Cuda)
      // A function that nobody calls may need a processor that this build does not name.
      attempt.emitUnused = false;
    else
      return failure("it does not compile:\n{0}", errors.take());
  }
}

} // namespace lanelint
