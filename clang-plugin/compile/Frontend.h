// Turns a command into an AST and unoptimized IR, in this process.
#pragma once

#include "clang-plugin/compile/CompileFailure.h"
#include "clang-plugin/compile/toolchain/Toolchain.h"
#include "core/Finding.h"
#include "core/Inputs.h"

namespace clang {
class ASTContext;
class Decl;
class Preprocessor;
} // namespace clang

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace lanelint {

namespace ast {
class CallGraph;
} // namespace ast

class Preambles;

struct FrontendJob {
  std::string directory;
  std::string file;
  Language language = Language::Cxx;
  Arguments flags;
  const Buffers *buffers = nullptr;
  /// Folders of headers that need no workarounds.
  std::vector<std::string> toolkitFolders;
  /// As Build::forFrontend.
  bool forFrontend = false;
  /// Null to parse every header anew.
  Preambles *preambles = nullptr;
  /// More files with these flags are likely to come.
  bool othersFollow = false;
  /// Receives what was read from disk.
  Inputs *inputs = nullptr;
  /// Adds no assertions and no unused functions, so that the code matches a profile.
  bool asBuilt = false;
  /// The names of the user's functions whose bodies are not needed.
  std::set<std::string> unparsed;
  /// What the user's code sees in place of Clang's macros. `flags` must have `macroViewFlags` of
  /// it.
  Macros identity;
  bool obeysTargetPragmas = false;
  /// The compiled modules that `flags` name. May be null.
  const Buffers *modules = nullptr;
  /// It goes on without a header that is not found, if its name starts with one of these.
  std::vector<std::string> optionalHeaders;
};

/// By canonical path.
struct SourceFiles {
  /// The main file, and every header that is not a system header.
  std::set<std::string> user;
  std::set<std::string> system;
};

/// Valid only during the callback that receives it.
struct CompiledUnit {
  clang::ASTContext &ast;
  const ast::CallGraph &calls;
  clang::Preprocessor &preprocessor;
  llvm::Module &module;
  std::function<const clang::Decl *(llvm::StringRef mangled)> declarationOf;
  /// Runs the command's own optimization pipeline, and no back end.
  std::function<void(const std::function<void(llvm::PassBuilder &)> &)> optimize;
  /// False if the command turns the loop vectorizer off.
  bool vectorizes = true;
  /// The first errors in host-only functions, which do not keep device code from compiling.
  std::vector<std::string> hostErrors;
  SourceFiles files;
  /// The errors in Ascend's vector code, and in declarations, that were passed over.
  std::vector<Location> vectorErrors;
  /// In quotes: those that were not found.
  std::vector<std::string> missingHeaders;
  /// Of the errors that were passed over, the first in the user's code.
  Location firstError;
  /// False if the functions that nobody calls had to be left out.
  bool hasUnusedFunctions = true;
  /// The missing headers have left errors in device code, whose kernels have no code.
  bool hasBrokenKernels = false;
};

/// Of the library that is loaded, which a system update can replace.
std::string clangVersion();

/// Empty if the file compiled, and `use` was called.
[[nodiscard]] std::optional<CompileFailure> compile(const FrontendJob &job,
                                                    llvm::function_ref<void(CompiledUnit &)> use);

/// A compiler's warning or error.
struct Complaint {
  Location where;
  std::string message;
};

/// Makes no code, and goes on past errors. Headers that come from a preamble give no warnings.
std::vector<Complaint> parse(const FrontendJob &job, llvm::ArrayRef<std::string> warningFlags,
                             llvm::function_ref<void(clang::ASTContext &)> use);

} // namespace lanelint
