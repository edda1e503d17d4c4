#include "clang-plugin/compile/preamble/Preamble.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/compile/recovery/ErrorLog.h"
#include "clang-plugin/compile/toolchain/MacroViews.h"
#include "clang-plugin/compile/toolchain/TargetPragmas.h"
#include "core/Text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using namespace clang;
namespace vfs = llvm::vfs;

namespace {

/// The top-level declarations outside system headers that were parsed, and not loaded.
std::vector<Decl *> parsedDeclarations(const ASTContext &ast) {
  const SourceManager &sources = ast.getSourceManager();
  std::vector<Decl *> found;
  for (Decl *declaration : ast.getTranslationUnitDecl()->noload_decls())
    if (!declaration->isFromASTFile() && declaration->getLocation().isValid() &&
        !sources.isInSystemHeader(sources.getExpansionLoc(declaration->getLocation())))
      found.push_back(declaration);
  return found;
}

class Writer : public PCHGenerator {
public:
  Writer(CompilerInstance &compiler, Preamble &preamble)
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), preamble.name, "",
                     std::make_shared<PCHBuffer>(), compiler.getCodeGenOpts(), {}),
        compiler_(compiler), preamble_(preamble) {}

  void HandleTranslationUnit(ASTContext &ast) override {
    PCHGenerator::HandleTranslationUnit(ast);
    if (!hasEmittedPCH())
      return;
    preamble_.data = std::move(getPCH());
    preamble_.files = filesOf(compiler_, nullptr);
    for (const Decl *declaration : parsedDeclarations(ast))
      preamble_.declarations.push_back(getWriter().getDeclID(declaration).getRawValue());
  }

private:
  CompilerInstance &compiler_;
  Preamble &preamble_;
};

class WriteAction : public ASTFrontendAction {
public:
  WriteAction(Preamble &preamble, const FrontendJob &job) : preamble_(preamble), job_(job) {}

  TargetPragmas targetPragmas;
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    swapMacroViews(compiler.getPreprocessor(), job_.identity);
    if (job_.obeysTargetPragmas)
      targetPragmas.listen(compiler.getPreprocessor());
    return std::make_unique<Writer>(compiler, preamble_);
  }

private:
  Preamble &preamble_;
  const FrontendJob &job_;
};

} // namespace

bool Preamble::build(const FrontendJob &job, CompilerInvocation invocation, Files system,
                     ArrayRef<Directive> leading) {
  directives = leading.size();
  if (parent)
    parent->attach(invocation, system, 0);
  std::string contents = "\n";
  for (const Directive &directive : leading.drop_front(parent ? parent->directives : 0))
    contents += directive.text;
  // Beside the main file, where its includes are looked for.
  const std::string header = text("{0}/<lanelint-{1}>", llvm::sys::path::parent_path(job.file),
                                  llvm::sys::path::stem(name));
  FrontendOptions &options = invocation.getFrontendOpts();
  options.Inputs = {FrontendInputFile(header, options.Inputs.front().getKind())};
  options.ProgramAction = frontend::GeneratePCH;
  invocation.getPreprocessorOpts().addRemappedFile(
      header, llvm::MemoryBuffer::getMemBufferCopy(contents, header).release());
  invocation.getLangOpts().CompilingPCH = true;
  // Otherwise the templates that the headers use are instantiated anew for each parse.
  invocation.getLangOpts().PCHInstantiateTemplates = true;

  ErrorLog errors;
  CompilerInstance compiler(std::make_shared<CompilerInvocation>(std::move(invocation)));
  compiler.setVirtualFileSystem(system);
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  WriteAction action(*this, job);
  compiler.ExecuteAction(action);
  files.user.erase(header);
  inputs.erase(header);
  for (const auto &[file, edited] : *job.buffers)
    if (files.user.contains(file) || files.system.contains(file))
      unsaved[file] = stampOfContents(edited);
  // A precompiled header would forget those pragmas.
  return errors.empty() && !data.empty() && action.targetPragmas.empty();
}

void Preamble::attach(CompilerInvocation &invocation, Files &system, unsigned skipped) const {
  const auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const Preamble *part = this; part; part = part->parent.get())
    memory->addFile(part->name, 0,
                    llvm::MemoryBuffer::getMemBuffer({part->data.data(), part->data.size()}, "",
                                                     /*RequiresNullTerminator=*/false));
  const auto overlay = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(system);
  overlay->pushOverlay(memory);
  system = overlay;

  PreprocessorOptions &options = invocation.getPreprocessorOpts();
  options.ImplicitPCHInclude = name;
  options.PrecompiledPreambleBytes = {skipped, /*StartOfLine=*/true};
  options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  options.UsePredefines = false;
  options.Includes.clear();
  options.MacroIncludes.clear();
  options.Macros.clear();
}

SourceFiles filesOf(CompilerInstance &compiler, const Preamble *preamble) {
  const SourceManager &sources = compiler.getSourceManager();
  const Locator locate(sources);
  SourceFiles files;
  for (unsigned id = 0; id < sources.local_sloc_entry_size(); ++id) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(id);
    if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry)
      continue;
    // `#pragma GCC system_header` takes effect part of the way down.
    const SourceLocation start = SourceLocation::getFromRawEncoding(entry.getOffset());
    const bool system =
        sources.isInSystemHeader(sources.getLocForEndOfFile(sources.getFileID(start)));
    (system ? files.system : files.user).insert(locate.path(entry.getFile().getName()));
  }
  for (; preamble; preamble = preamble->parent.get()) {
    files.user.insert(preamble->files.user.begin(), preamble->files.user.end());
    files.system.insert(preamble->files.system.begin(), preamble->files.system.end());
  }
  for (const std::string &file : files.user)
    files.system.erase(file);
  return files;
}

void narrowTraversal(CompilerInstance &compiler, const Preamble *preamble) {
  std::vector<Decl *> scope = parsedDeclarations(compiler.getASTContext());
  for (; preamble; preamble = preamble->parent.get()) {
    ASTReader &reader = *compiler.getASTReader();
    serialization::ModuleFile &part = *reader.getModuleManager().lookupByFileName(preamble->name);
    std::vector<Decl *> loaded;
    loaded.reserve(preamble->declarations.size());
    for (const std::uint64_t number : preamble->declarations)
      loaded.push_back(reader.GetLocalDecl(part, LocalDeclID::get(reader, part, number)));
    scope.insert(scope.begin(), loaded.begin(), loaded.end());
  }
  compiler.getASTContext().setTraversalScope(scope);
}

} // namespace lanelint
