// Finds the functions that only pass an access through, such as accessors and the layers of a
// template library. Their callers decide which lane touches what, so findings stand there.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class DILocation;
class DISubprogram;
class Function;
class Module;
} // namespace llvm

namespace lanelint {

class Helpers {
public:
  Helpers() = default;
  /// The module must not have been inlined yet.
  Helpers(const llvm::Module &module,
          llvm::function_ref<bool(const llvm::Function &)> isThreadIndex);

  /// Whether the function at `frame` never asks for a thread's index, and is short or lies in
  /// another folder than the function at `outermost`.
  [[nodiscard]] bool passesThrough(const llvm::DILocation &frame,
                                   const llvm::DILocation &outermost) const;

private:
  llvm::DenseSet<const llvm::DISubprogram *> blindToThreads_;
  llvm::DenseSet<const llvm::DISubprogram *> short_;
};

} // namespace lanelint
