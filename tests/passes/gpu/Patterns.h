// Seeded random choices, and the patterns from which the property tests write their programs.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <random>
#include <string>

namespace lanelint {

/// One generated program. Its names end in its number, so that many fit in one file.
struct TestProgram {
  /// The family that it comes from.
  std::string kind;
  /// What lanelint sees and may rewrite.
  std::string code;
  /// Statements that lanelint does not see. They run the code on the arguments of `Entry` in
  /// fixtures/emulation/runner.h.
  std::string call;
};

/// A pattern is code with these marks:
///
///   $          the number of the program
///   @x         the pattern that is bound to the letter x, expanded anew at each use
///   @{a|b|c}   one of the choices
///   @!{a|b|c}  the first choice, unless a precondition is to be broken: then one of the others
///
/// Preconditions are broken only in hostile programs, which are fewer than half.
class Patterns {
public:
  explicit Patterns(unsigned seed) : random_(seed) {}

protected:
  void startProgram(unsigned number);
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool chance(int oneIn) { return between(1, oneIn) == 1; }
  /// Whether to break a precondition here.
  bool breaks(int oneIn = 2) { return hostile_ && chance(oneIn); }
  [[nodiscard]] bool isHostile() const { return hostile_; }
  template <typename T = std::string>
  T pick(std::initializer_list<std::type_identity_t<T>> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }
  void bind(char letter, std::string pattern) { bindings_[letter] = std::move(pattern); }
  /// Binds one expansion, so that all uses agree.
  void bindOnce(char letter, llvm::StringRef pattern) { bind(letter, expand(pattern)); }
  std::string expand(llvm::StringRef pattern);

  /// Defines TRACE$(value), which drops its argument unless OTHER_BUILD is defined.
  static std::string traceMacro(llvm::StringRef destination);

private:
  std::mt19937 random_;
  std::map<char, std::string> bindings_;
  unsigned number_ = 0;
  bool hostile_ = false;
};

} // namespace lanelint
