// Writes random C and C++ loops of the shapes that the loop rewrites take, some with a precondition
// of the rewrite broken. No program has undefined behaviour on the runner's arguments.
#pragma once

#include "tests/passes/gpu/Patterns.h"

namespace lanelint {

/// Most programs are one function over the runner's arguments, with random types for `n`, `m` and
/// the counters. A counter stays between 0 and 82 in its loop. These letters are bound:
///
///   @I @J @N @M  the types of `i`, `j`, `n` and `m`
///   @i @j        the counter with a small offset, which is never negative
///   @a @o @v     an array, an operator and an operand
///   @U           marks a name that may go unused
class LoopGenerator : Patterns {
public:
  struct Options {
    bool isCpp = false;
    /// The programs compile with -Wall -Wextra -Werror.
    bool isWarningFree = false;
    /// Their sums are of whole numbers, and their arrays are apart, so unsafe fixes keep every bit
    /// too.
    bool keepsPromises = false;
  };

  LoopGenerator(unsigned seed, Options options) : Patterns(seed), options_(options) {}

  /// What must come before the programs.
  [[nodiscard]] std::string prelude() const;
  TestProgram program(unsigned number);

private:
  /// What the parts of the current program ask of the function around them.
  struct Frame {
    /// Before the function.
    std::string definitions;
    /// Before and after its loops.
    std::string locals;
    std::string epilogue;
    /// Before its call.
    std::string setup;
    /// The least `n` for which it is defined.
    int leastSize = -3;
    bool hasUnsigned = false;
  };

  // LoopGenerator.cpp: the parts that the families share.
  void chooseTypes();
  void useInts();
  void needSize(int least);
  /// Keeps `n - amount` from wrapping.
  void subtractFromSize(int amount);
  std::string declare(char counter);
  std::string header(char counter);
  std::string loop(const std::string &body);
  std::string declarationsFor(llvm::StringRef code);
  std::string observer(const std::string &value);
  TestProgram function(const std::string &body);
  TestProgram standalone(const std::string &code, const std::string &call);

  // LoopShapes.cpp: a family for each kind of rewrite.
  TestProgram statements();
  TestProgram nest();
  TestProgram induction();
  TestProgram unrolled();
  TestProgram trailing();
  TestProgram crossing();
  TestProgram extreme();
  TestProgram search();
  TestProgram structMembers();
  TestProgram vectorMembers();
  TestProgram arrayOfStructs();

  // LoopTraps.cpp: a family for each precondition that needs a shape of its own.
  TestProgram nearLimits();
  TestProgram convertedIndex();
  TestProgram guardedNest();
  TestProgram guardedPivot();
  TestProgram guardedSearch();
  TestProgram hiddenOrigin();
  TestProgram shadowedName();
  TestProgram openMp();
  TestProgram otherBuild();

  // LoopSequences.cpp: a family for each step that a sequence may have.
  TestProgram triangularSolve();
  TestProgram columnTemporaries();
  TestProgram threeLoops();
  TestProgram accessors();
  TestProgram appending();
  TestProgram tiedExtremes();
  TestProgram knownCallers();
  TestProgram sumInMemory();
  TestProgram librarySum();
  TestProgram shortChain();

  Options options_;
  Frame frame_;
};

} // namespace lanelint
