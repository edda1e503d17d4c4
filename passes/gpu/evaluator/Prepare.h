// Brings device IR into the two forms that the evaluator runs.
#pragma once

#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace lanelint {

struct Target;

/// Works on a module that nobody else needs: it is changed beyond recognition.
class KernelPreparer {
public:
  /// Inlines every device function into its callers.
  KernelPreparer(llvm::Module &module, const Target &target);
  ~KernelPreparer();
  KernelPreparer(const KernelPreparer &) = delete;
  KernelPreparer &operator=(const KernelPreparer &) = delete;

  /// Rewrites a kernel so that its branches and loops are still those of the source.
  void toControlForm(llvm::Function &kernel);

  /// A copy of a kernel in control form, with the accesses that a compiler would leave: loops
  /// unrolled, repeated loads removed, and the accesses common to both arms of a branch joined.
  llvm::Function &copyInMemoryForm(llvm::Function &kernel);

  /// Frees the body of a function and all that is cached about it.
  void discard(llvm::Function &function);

private:
  struct Pipelines;
  const Target &target_;
  std::unique_ptr<Pipelines> pipelines_;
};

} // namespace lanelint
