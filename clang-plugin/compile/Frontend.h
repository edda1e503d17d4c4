// Turns a command into an AST and unoptimized IR, in this process.
#pragma once

#include "clang-plugin/compile/Command.h"

#include <map>

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace lanelint {

/// By absolute path: the text that stands in for what is on disk.
using Buffers = std::map<std::string, std::string>;

/// The text of a file as the compiler will read it; empty if there is none.
std::string contentsOf(llvm::StringRef file, const Buffers &buffers);

class Preambles;

struct FrontendJob {
  std::string directory;
  std::string file;
  Language language = Language::Cxx;
  Arguments flags;
  const Buffers *buffers = nullptr;
  /// Folders of headers that need no cures.
  std::vector<std::string> toolkitFolders;
  /// As Build::forFrontend.
  bool forFrontend = false;
  Preambles *preambles = nullptr;
};

/// Valid only during the callback that receives it.
struct CompiledUnit {
  clang::ASTContext &ast;
  llvm::Module &module;
  std::function<const clang::Decl *(llvm::StringRef mangled)> declarationOf;
  /// Runs the command's own optimization pipeline, and no back end.
  std::function<void(const std::function<void(llvm::PassBuilder &)> &)> optimize;
  /// False if the command turns the loop vectorizer off.
  bool vectorizes = true;
  /// The first errors in host-only functions, which do not keep device code from compiling.
  std::string hostErrors;
};

/// The error holds the compiler's first errors.
llvm::Error compile(const FrontendJob &job, llvm::function_ref<void(CompiledUnit &)> use);

} // namespace lanelint
