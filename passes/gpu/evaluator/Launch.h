// What the host code says about a kernel's launches.
#pragma once

#include "core/Report.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <map>
#include <memory>
#include <set>

namespace lanelint {

struct Term;
using TermRef = std::shared_ptr<const Term>;

/// A number that the host computes, as a formula over the inputs that are not known.
struct Term {
  enum class Op : std::uint8_t {
    Constant,
    Unknown,
    /// An unknown pointer, taken to be the start of an allocation.
    Allocation,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    Equal,
    Truncate,
    Floor,
    SquareRoot,
    Log2,
    /// The second operand if the first is not 0, else the third.
    Select,
  };

  Op op = Op::Constant;
  long double value = 0;
  std::string name;
  std::vector<TermRef> operands;
  /// The number of nodes, with shared ones counted each time.
  unsigned size = 1;
  /// Of an allocation that the host makes in sight: its size.
  TermRef bytes;
  /// An unknown that comes from outside the program's own logic, and so may have any value.
  bool isInput = false;
  /// A constant that is what a division left after dropping a remainder.
  bool roundedDown = false;
  /// An unknown count that the host holds in 64 bits.
  bool isWide = false;

  static TermRef constant(long double value);
  /// Each call makes a different unknown, whatever its name.
  static TermRef unknown(std::string name, bool pointer = false);
  static TermRef input(std::string name, bool isWide = false);
  static TermRef allocation(std::string name, TermRef bytes);
  /// Folds constants. A formula that grows too large becomes an unknown.
  static TermRef make(Op op, std::vector<TermRef> operands);
  static TermRef negation(TermRef condition) {
    return make(Op::Equal, {std::move(condition), constant(0)});
  }

  [[nodiscard]] bool isConstant() const { return op == Op::Constant; }
  [[nodiscard]] long double evaluate(llvm::function_ref<long double(const Term &)> unknown) const;
  void walk(llvm::function_ref<void(const Term &)> visit) const;
};

/// A scalar that a kernel is given: a parameter, or the field of one at a byte offset.
struct ParameterId {
  unsigned index = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const ParameterId &) const = default;
};

/// The host has worked out `dividend % divisor`, or the multiple below, so it provides for a rest.
struct Remainder {
  TermRef dividend;
  /// Null where the dividend is a constant that is already the quotient.
  TermRef divisor;
  /// The term in which it did so.
  TermRef result;
};

/// A call of cudaMemcpy between host and device.
struct HostCopy {
  Location where;
  TermRef devicePointer;
  TermRef bytes;
  bool toDevice = false;
  /// Numbers the innermost loop of the host around it; 0 if there is none.
  unsigned loop = 0;
  /// That loop names the host's array only in such copies.
  bool hostDataIsUnused = false;
};

struct Launch {
  Location where;
  /// Of threads that one of Ascend's hybrid kernels starts: where the host launches that.
  Location entry;
  /// A null term is not known at all.
  std::array<TermRef, 3> grid;
  std::array<TermRef, 3> block;
  TermRef sharedBytes;
  std::map<ParameterId, TermRef> arguments;
  /// What the host has asserted or tested on its way to the launch.
  std::vector<TermRef> conditions;
  /// From anywhere in the host code around the launch, before it or after. May be null.
  std::shared_ptr<const std::vector<Remainder>> remainders;
  /// Like the remainders.
  std::shared_ptr<const std::vector<HostCopy>> copies;
  /// As HostCopy::loop.
  unsigned loop = 0;
  /// It was found only by entering every branch, so it may never run.
  bool doubtful = false;
};

/// Empty unless each side is a constant.
std::optional<Shape> constantBlockOf(const Launch &launch);

/// What the assembler made of a kernel. Registers and bytes of local memory are for one thread.
struct Assembly {
  unsigned registers = 0;
  unsigned spillBytes = 0;
  unsigned localBytes = 0;
  unsigned sharedBytes = 0;
  unsigned barriers = 0;
};

/// Pairs of parameters, by their numbers and in both orders, that some launch of some instantiation
/// points into one allocation.
using Overlaps = std::set<std::pair<unsigned, unsigned>>;

/// Whose kernel runs a lambda or a functor of the user's. CUB counts as Thrust.
enum class Library : std::uint8_t { None, Thrust, Kokkos, Other };

struct KernelFacts {
  std::string name;
  Location where;
  std::map<ParameterId, std::string> parameterNames;
  std::vector<Launch> launches;
  /// Assembles the kernel with at most so many registers, or as the build does for 0. May be null.
  std::function<std::optional<Assembly>(unsigned cap)> assemble;
  /// Whose code that assembles, or why there is no assembly.
  std::string assemblySource;
  Overlaps overlaps;
  /// The assembly is of Clang's code, although nvcc builds the file.
  bool assemblyIsEstimate = false;
  /// False if no code in sight can raise its limit on dynamic shared memory.
  bool mayOptIn = true;
  /// With one, `name` and `where` are those of the user's function.
  Library library = Library::None;
  /// The block that it is known to launch.
  std::optional<Shape> libraryBlock;
};

} // namespace lanelint
