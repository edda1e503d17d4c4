// Gets the assembler's figures for the kernels of a file, from the best source at hand.
#pragma once

#include "clang-plugin/client/Protocol.h"
#include "clang-plugin/compile/toolchain/Assembler.h"
#include "passes/gpu/Kernels.h"

namespace lanelint {

class Registers {
public:
  /// Runs the programs. The module must be as the front end left it.
  void find(const Request &request, const Build &build, llvm::StringRef gpu,
            const llvm::Module &module, const KernelFactsByName &kernels,
            Assembler::Deadline deadline);

  /// A trial of fixes is given the figures of the unedited text.
  void describe(KernelFactsByName &kernels) const;

  /// Whether asking again would give the same.
  [[nodiscard]] bool isRepeatable() const { return !ranLate_; }

  void giveUp(llvm::StringRef reason) { whyNone_ = reason; }

private:
  struct Source {
    std::shared_ptr<Assembler> assembler;
    std::string description;
    bool isEstimate;
  };
  /// The best first.
  std::vector<Source> sources_;
  std::string whyNone_ = "the assembler was not asked";
  bool ranLate_ = false;
};

} // namespace lanelint
