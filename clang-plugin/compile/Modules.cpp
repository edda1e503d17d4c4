#include "clang-plugin/compile/Modules.h"

#include "clang-plugin/compile/FileSystems.h"
#include "clang-plugin/compile/Invocation.h"
#include "clang-plugin/compile/toolchain/MacroViews.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTWriter.h>

namespace lanelint {

using namespace clang;

namespace {

/// Keeps in memory what Clang's own generator would write to a file.
class InterfaceWriter : public CXX20ModulesGenerator {
public:
  InterfaceWriter(CompilerInstance &compiler, std::string &bytes)
      : CXX20ModulesGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "module.pcm",
                              compiler.getCodeGenOpts()),
        bytes_(bytes) {}

  void HandleTranslationUnit(ASTContext &ast) override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): the parent adds only the writing of the file.
    PCHGenerator::HandleTranslationUnit(ast);
    bytes_.assign(getBufferPtr()->Data.begin(), getBufferPtr()->Data.end());
  }

private:
  std::string &bytes_;
};

class InterfaceAction : public GenerateModuleInterfaceAction {
public:
  explicit InterfaceAction(const FrontendJob &job) : job_(job) {}

  std::string bytes;

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    swapMacroViews(compiler.getPreprocessor(), job_.identity);
    return std::make_unique<InterfaceWriter>(compiler, bytes);
  }

private:
  const FrontendJob &job_;
};

} // namespace

llvm::Expected<std::string> precompileModule(const FrontendJob &job) {
  const auto files = fileSystemFor(job, {}, *job.inputs);
  ErrorLog errors;
  auto invocation = files ? invocationFor(job, files, errors) : nullptr;
  InterfaceAction action(job);
  if (invocation && errors.empty()) {
    invocation->getFrontendOpts().DisableFree = false;
    invocation->getDiagnosticOpts().ShowCarets = false;
    invocation->getPreprocessorOpts().DisablePCHOrModuleValidation =
        DisableValidationForModuleKind::Module;
    CompilerInstance compiler(std::move(invocation));
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    compiler.ExecuteAction(action);
  }
  if (action.bytes.empty())
    return llvm::createStringError(
        errors.failure(text("the module in {0} does not compile", job.file)).describe());
  return std::move(action.bytes);
}

} // namespace lanelint
