// A precompiled header in memory, for the first directives of a file. Unlike Clang's
// PrecompiledPreamble it serves any file that starts with them, and can extend another.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "clang-plugin/compile/preamble/Directives.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class CompilerInstance;
class CompilerInvocation;
} // namespace clang

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace lanelint {

struct Preamble {
  using Builder = llvm::function_ref<std::shared_ptr<const Preamble>(
      std::string name, std::shared_ptr<const Preamble> parent, llvm::ArrayRef<Directive>)>;
  using Files = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

  /// The path under which the compiler finds it.
  std::string name;
  std::shared_ptr<const Preamble> parent;
  /// How many it stands for, its parent's included. The rest tells of this part alone.
  size_t directives = 0;
  llvm::SmallVector<char, 0> data;
  SourceFiles files;
  Inputs inputs;
  /// By file, the stamp of the unsaved text that was read.
  Inputs unsaved;
  /// The numbers of the top-level declarations outside system headers.
  std::vector<std::uint64_t> declarations;

  /// Compiles the directives that the parent lacks. Returns false if they have errors.
  bool build(const FrontendJob &job, clang::CompilerInvocation invocation, Files system,
             llvm::ArrayRef<Directive> leading);

  /// Makes a compilation read this in place of the first `skipped` bytes of its main file.
  void attach(clang::CompilerInvocation &invocation, Files &system, unsigned skipped) const;
};

/// The files that a compilation read, with those of its preamble if it has one.
SourceFiles filesOf(clang::CompilerInstance &compiler, const Preamble *preamble);

/// Keeps visitors of the AST to the user's declarations, so that the others are never loaded.
void narrowTraversal(clang::CompilerInstance &compiler, const Preamble *preamble);

} // namespace lanelint
