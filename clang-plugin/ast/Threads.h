// How a kernel's code depends on the thread that runs it, and on the threads around that one.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// `threadIdx.x` and its kin, in any dialect.
struct GridValue {
  /// The last two are OpenCL's alone.
  enum Kind : std::uint8_t {
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
    GlobalIndex,
    GlobalSize
  };
  Kind kind;
  unsigned axis = 0;

  [[nodiscard]] bool isIndex() const {
    return kind == ThreadIndex || kind == BlockIndex || kind == GlobalIndex;
  }
  auto operator<=>(const GridValue &) const = default;
};

std::optional<GridValue> gridValueOf(const clang::Stmt &node);

/// Those that code reads, itself or through local variables. One that changes counts as the
/// thread's index on every axis. `except` is not followed, nor are those that the code or `around`
/// declares.
std::set<GridValue> gridValuesIn(const clang::Stmt *code, const Variables &scope,
                                 const clang::VarDecl *except = nullptr,
                                 llvm::ArrayRef<const clang::Stmt *> around = {});

/// Whether it is one of the library's atomic operations, which work on their first argument.
bool isAtomic(const clang::FunctionDecl *callee);

/// All that a kernel runs counts: callees, constructors, destructors and default arguments.
struct ThreadEffects {
  /// Code other than its own text reads the thread's place.
  bool readsPlaceElsewhere = false;
  bool waitsForBlock = false;
  /// It prints, or has atomics whose order may show.
  bool dependsOnOrder = false;
  /// It does something that is not on the list, such as a shuffle.
  bool isUnknown = false;
  /// Some function of it has a conditional, or a macro that another build may define as anything.
  bool differsBetweenBuilds = false;
  /// Another build may give it other classes, or other plain expressions for its macros.
  bool hasOtherData = false;
};

ThreadEffects threadEffectsOf(const Variables &kernel);

} // namespace lanelint::ast
