#include "clang-plugin/compile/Modules.h"

#include "clang-plugin/compile/FileSystems.h"
#include "clang-plugin/compile/Invocation.h"
#include "clang-plugin/compile/toolchain/MacroViews.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/DependencyDirectivesScanner.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTWriter.h>

namespace lanelint {

using namespace clang;
namespace scan = dependency_directives_scan;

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

ModuleNames scanModuleNames(StringRef source) {
  SmallVector<scan::Token> tokens;
  SmallVector<scan::Directive> directives;
  if ((!source.contains("import") && !source.contains("module")) ||
      scanSourceForDependencyDirectives(source, tokens, directives))
    return {};
  ModuleNames names;
  std::string own;
  for (const scan::Directive &directive : directives) {
    const bool exports = directive.Kind == scan::cxx_export_module_decl ||
                         directive.Kind == scan::cxx_export_import_decl;
    const bool imports =
        directive.Kind == scan::cxx_import_decl || directive.Kind == scan::cxx_export_import_decl;
    if (!exports && !imports && directive.Kind != scan::cxx_module_decl)
      continue;
    std::string name;
    for (const scan::Token &token : directive.Tokens.drop_front(exports ? 2 : 1))
      if (token.isOneOf(tok::raw_identifier, tok::period, tok::colon))
        name += source.substr(token.Offset, token.Length);
      else
        break;
    if (imports && !name.empty()) {
      names.imported.push_back((name.starts_with(':') ? own : "") + name);
    } else if (!name.empty() && !name.starts_with(':')) {
      own = StringRef(name).split(':').first;
      if (exports || own != name)
        names.provided = name;
      else
        names.imported.push_back(name);
    }
  }
  return names;
}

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
    return failure("the module in {0} does not compile:\n{1}", job.file, errors.take());
  return std::move(action.bytes);
}

} // namespace lanelint
