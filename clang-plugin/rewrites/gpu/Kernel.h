// A kernel as it is written: its indices as polynomials, and its launches.
#pragma once

#include "clang-plugin/rewrites/Syntax.h"

namespace lanelint::gpu {

/// A sum of products of named things, such as "threadIdx.x" or "n", each with its factor.
struct Polynomial {
  std::map<std::multiset<std::string>, std::int64_t> terms;

  static Polynomial named(std::string name) { return {{{{std::move(name)}, 1}}}; }
  static Polynomial number(std::int64_t value) { return Polynomial() + Polynomial{{{{}, value}}}; }
  /// `blockIdx.x * blockDim.x + threadIdx.x`.
  static Polynomial globalIndex(char axis);

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  bool operator==(const Polynomial &) const = default;
};

/// "threadIdx.x" and its kin, in any dialect; empty for any other expression.
std::string builtinName(const clang::Stmt &expression);

class Kernel {
public:
  /// The kernel in whose own body a finding lies, or that a finding at a launch is about.
  static std::optional<Kernel> of(const Finding &finding, const RewriteContext &context);

  /// Every instantiation of its text, itself included.
  [[nodiscard]] std::vector<Kernel> instances() const;

  [[nodiscard]] const clang::FunctionDecl &function() const { return *function_; }
  [[nodiscard]] const clang::CompoundStmt &body() const;

  /// Local variables that never change stand for their initializers.
  [[nodiscard]] Polynomial polynomialOf(const clang::Expr *expression) const;
  /// The statement of the body that declares a thread's index in the grid, and that variable.
  [[nodiscard]] std::pair<const clang::DeclStmt *, const clang::VarDecl *> indexOn(char axis) const;

  /// Whether it may wait for other threads or depend on which share its warp, or calls a function
  /// that may read the thread's indices.
  [[nodiscard]] bool cooperates(bool allowBarriers = false) const;

  /// Empty if the kernel is also used in any other way than `<<<...>>>`, or some launch is in a
  /// macro.
  [[nodiscard]] std::vector<Placed> launches() const;
  /// The one block shape of all its launches, if that is known.
  [[nodiscard]] std::optional<Shape> block() const;

  /// A candidate for the kernel as a whole.
  [[nodiscard]] Candidate candidate(Fix fix) const;
  /// The same, confirmed if the kernel's requests to one kind of memory get much cheaper.
  [[nodiscard]] Candidate cheaper(Fix fix, Space space) const;

private:
  Kernel(const clang::FunctionDecl &function, const RewriteContext &context)
      : function_(&function), context_(&context) {}

  const clang::FunctionDecl *function_;
  const RewriteContext *context_;
};

/// A candidate for a finding in any device function, which is confirmed, with `gain`, if the kernel
/// has no finding of that rule left in `region`. A manual one shows the lines that it changes.
Candidate clearing(const Finding &finding, Fix fix, const clang::Stmt &region,
                   const clang::FunctionDecl &function, const RewriteContext &context,
                   std::string gain);

/// The blocks of all the kernels that run a function's text. Empty if one had to be guessed, unless
/// it is the only one.
std::set<Shape> blocksRunning(const clang::FunctionDecl &function, const RewriteContext &context);

/// Whether some kernel has more shared memory than CUDA gives a block without being asked at run
/// time.
bool passesStaticLimit(const Report &report);

/// Whether a statement is a call of the function with that name.
bool isCallOf(const clang::Stmt *statement, llvm::StringRef name);

/// The grid (0) or the block (1) of a launch, as it is written.
const clang::Expr *launchShape(const Placed &launch, unsigned which);

} // namespace lanelint::gpu
