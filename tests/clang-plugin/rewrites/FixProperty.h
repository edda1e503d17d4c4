// The property that a fix keeps a program's results: fixes a file of generated programs, then
// builds and runs those that changed, before and after.
#pragma once

#include "tests/passes/gpu/Patterns.h"
#include "tests/support/Support.h"

#include <set>

namespace lanelint {

class FixProperty : public Sandbox {
protected:
  struct Change {
    /// Names the program in the compiler's and the runner's output.
    std::string name;
    TestProgram before;
    std::string after;
  };
  /// For each program, "result HASH" or else what went wrong.
  using Results = std::map<std::string, std::string>;

  static constexpr llvm::StringLiteral kSanitizers =
      "-fsanitize=address,undefined -fno-sanitize-recover=all";

  /// 0, or the seed of --gtest_shuffle.
  static unsigned seed();
  /// The compiler of this build, as a command for "c" or "c++".
  static std::string compilerFor(llvm::StringRef language);

  /// Runs `lanelint OPTIONS FILE -- FLAGS` on the prelude and the programs.
  std::vector<Change> fix(llvm::StringRef file, llvm::StringRef prelude,
                          llvm::ArrayRef<TestProgram> programs, llvm::StringRef options,
                          llvm::StringRef flags);

  /// Those that another build compiles differently: with -DOTHER_BUILD, or with OpenMP.
  static std::vector<Change> configurable(llvm::ArrayRef<Change> changes);

  /// Builds the originals with a compiler and its flags, and runs them. One that does not run to
  /// its end is the generator's fault, and fails the test.
  Results originalResults(llvm::ArrayRef<Change> changes, llvm::StringRef compiler);

  /// Fails the test for each fixed program that does not build, or gives another result.
  void expectResults(llvm::ArrayRef<Change> changes, llvm::StringRef compiler,
                     const Results &expected);

private:
  enum class Version : std::uint8_t { Original, Fixed };

  [[nodiscard]] std::string sourceOf(llvm::ArrayRef<Change> changes, Version version) const;
  Results run(std::vector<Change> changes, Version version, llvm::StringRef compiler);

  std::string prelude_;
  std::string fixedPrelude_;
  /// A program is reported for one build only.
  std::set<std::string> reported_;
};

} // namespace lanelint
