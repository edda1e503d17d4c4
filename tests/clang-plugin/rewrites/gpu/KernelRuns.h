// Runs the functions of a file before and after its fixes.
#pragma once

#include "tests/support/Support.h"

namespace lanelint {

/// A kernel is a function `void name(float *a, float *b, float *c, int n)` that starts a line. Its
/// arrays have 96 rows of 96 elements, and some room before and after.
class KernelRuns : public Sandbox {
protected:
  enum class Inputs : std::uint8_t {
    /// Small whole numbers, whose sums are exact in any order. The two zeros count as equal.
    Whole,
    /// Fractions, ties, both zeros and now and then a NaN.
    Awkward,
  };

  /// The text of each kernel, by its name.
  static std::map<std::string, std::string> kernelsOf(llvm::StringRef source);

  /// The file after `lanelint OPTIONS`.
  std::string fixed(llvm::StringRef name, llvm::StringRef source, llvm::StringRef options);

  /// Fails the test for each kernel that gives another result at some size.
  void expectSameResults(llvm::StringRef name, llvm::StringRef before, llvm::StringRef after,
                         Inputs inputs);

  /// Loops are fixed for this AArch64 processor, and run under qemu-user. Empty for the host.
  std::string armFlags_;

private:
  std::string run(llvm::StringRef name, llvm::StringRef source, llvm::StringRef flags);
};

} // namespace lanelint
