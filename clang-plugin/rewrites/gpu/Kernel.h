// A kernel as it is written: its indices as polynomials, and its launches.
#pragma once

#include "clang-plugin/ast/Threads.h"
#include "clang-plugin/ast/Values.h"
#include "clang-plugin/rewrites/Spelling.h"

namespace lanelint::gpu {

/// The symbol of `threadIdx.x` or one of its kin, or the formula for one of OpenCL's.
ast::Polynomial polynomialOf(ast::GridValue value);

class Kernel {
public:
  /// The kernel in whose own body a finding lies, or that a finding at a launch is about.
  static std::optional<Kernel> of(const Finding &finding, const RewriteContext &context);
  static Kernel of(const clang::FunctionDecl &function, const RewriteContext &context);

  /// Every instantiation of its text, itself included.
  [[nodiscard]] std::vector<Kernel> instances() const;

  [[nodiscard]] const clang::FunctionDecl &function() const { return *function_; }
  [[nodiscard]] const clang::CompoundStmt &body() const;
  [[nodiscard]] const ast::Variables &variables() const {
    return context_->variablesOf(*function_);
  }

  [[nodiscard]] Dialect dialect() const { return context_->dialect; }

  /// Local variables that never change stand for their initializers.
  [[nodiscard]] ast::Polynomial polynomialOf(const clang::Expr *expression) const;
  /// Null for a thread's place, and for a value that cannot be computed again.
  [[nodiscard]] const clang::Expr *meaningOf(ast::Symbol symbol) const {
    return symbols_.meaningOf(symbol);
  }
  /// The statement of the body that declares a thread's index in the grid, and that variable.
  [[nodiscard]] std::pair<const clang::DeclStmt *, const clang::VarDecl *>
  indexOn(char letter) const;

  /// Whether it may wait for other threads or depend on which share its warp, or runs other code
  /// that may read the thread's indices.
  [[nodiscard]] bool cooperates() const;

  /// Empty if the kernel is also used in any other way than `<<<...>>>`, or some launch is in a
  /// macro.
  [[nodiscard]] std::vector<Placed> launches() const;
  /// Whether its name stands anywhere else than in those, as in code that is compiled out.
  [[nodiscard]] bool hasHiddenLaunches() const;
  /// The one block shape of all its launches, if that is known.
  [[nodiscard]] std::optional<Shape> block() const;

  /// Whether the body reads the thread's index along y or z.
  [[nodiscard]] bool readsOtherAxes() const;
  /// Whether all the launches in sight are known to have whole warps along x.
  [[nodiscard]] bool hasWholeWarps() const;
  /// Whether a fix may take that for granted, with a promise. A block of one dimension nearly
  /// always has them, but one of two often has not.
  [[nodiscard]] bool likelyHasWholeWarps() const;
  /// `blockIdx.x * blockDim.x + threadIdx.x`, with the block's size as the kernel spells it.
  [[nodiscard]] ast::Polynomial threadNumber() const;
  /// The edits that multiply each launch's grid along x; empty unless all can be edited.
  [[nodiscard]] std::vector<Edit> multiplyGrids(unsigned factor) const;

  /// False if the kernel may do something that `ThreadEffects` does not know, in any build. Else
  /// adds the promises that its other builds and instantiations need.
  bool promiseAlike(Fix &fix) const;
  /// For a fix that edits every launch.
  void promiseNoOtherLaunch(Fix &fix) const;

  /// A candidate for the kernel as a whole.
  [[nodiscard]] Candidate candidate(Fix fix) const;
  /// The same, confirmed if the kernel's requests to one kind of memory get much cheaper.
  [[nodiscard]] Candidate cheaper(Fix fix, Space space) const;

  /// The same, confirmed if the time model predicts a gain; failing a time, as `otherwise` says.
  [[nodiscard]] Candidate faster(Candidate otherwise) const;

private:
  Kernel(const clang::FunctionDecl &function, const RewriteContext &context);

  const clang::FunctionDecl *function_;
  const RewriteContext *context_;
  mutable ast::Symbols symbols_;
};

/// A candidate for a finding in any device function, which is confirmed, with `gain`, if the kernel
/// has no finding of that rule and subject left in `region`. A manual one shows the lines that it
/// changes.
Candidate clearing(const Finding &finding, Fix fix, const clang::Stmt &region,
                   const clang::FunctionDecl &function, const RewriteContext &context,
                   std::string gain);

/// The mask of a whole warp.
inline constexpr llvm::StringLiteral kAllLanes = "0xffffffff";
inline constexpr unsigned kWarpLanes = 32;
/// The loop that leaves the sum or the extreme of a group's values in each of its lanes.
/// `combine` is empty for a sum, or else a function's name.
std::string butterfly(llvm::StringRef value, llvm::StringRef combine, unsigned lanes,
                      llvm::StringRef mask, llvm::StringRef indent, const Kernel &kernel);

/// Whether `__shfl_xor_sync` and `+=` take it as it is.
bool canShuffle(clang::QualType type, const clang::ASTContext &ast);

/// The kernels that run a function's text.
std::vector<const clang::FunctionDecl *> kernelsRunning(const clang::FunctionDecl &function,
                                                        const RewriteContext &context);

/// The blocks of all the kernels that run a function's text. Empty if one had to be guessed, unless
/// it is the only one.
std::set<Shape> blocksRunning(const clang::FunctionDecl &function, const RewriteContext &context);

/// Whether some kernel declares more shared memory than CUDA gives a block by default.
bool passesStaticLimit(const Report &report);

/// Whether a statement is a call of the function with that name.
bool isCallOf(const clang::Stmt *statement, llvm::StringRef name);

/// The grid (0) or the block (1) of a launch, as it is written.
const clang::Expr *launchShape(const Placed &launch, unsigned which);

} // namespace lanelint::gpu
