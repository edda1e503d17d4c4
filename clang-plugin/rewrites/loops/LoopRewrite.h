// What the loop rewrites share: the model of the loop at a finding, and the way to offer a fix.
#pragma once

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Dependences.h"
#include "clang-plugin/rewrites/Rewrite.h"
#include "clang-plugin/rewrites/loops/Writer.h"
#include "core/Text.h"

namespace lanelint::loops {

inline constexpr llvm::StringRef kChangesRounding = "changes rounding";

/// What every rewrite of a nest starts from.
struct Model {
  Model(const clang::Stmt &statement, const Variables &known)
      : nest(statement, known), write(nest) {}

  Nest nest;
  Writer write;
};

/// A loop nest in one instantiation.
class Site {
public:
  Site(const Finding &found, const RewriteContext &rewriting, const Model &model);

  /// A single counted loop, all of whose effects the model knows.
  [[nodiscard]] bool isPlainLoop();
  /// Whether its counter can be left with another value.
  [[nodiscard]] bool ownsCounter() const { return variables.isDeadAfter(loop.counter, loop.loop); }
  /// Whether the statements that keep a scalar up to date can be left out.
  [[nodiscard]] bool canForget(const clang::VarDecl *scalar) const;

  /// The edits that remove the declarations of those scalars that only the nest used.
  [[nodiscard]] std::vector<Edit> undeclare(llvm::ArrayRef<const clang::VarDecl *> scalars) const;

  /// Offers `code` in the place of the nest. Null if it cannot be edited. It is unsafe if the
  /// compiler may then round differently, or other files may instantiate it differently.
  /// `change` says how the results may differ, as in "changes rounding".
  Candidate *offer(std::string action, const std::string &code, llvm::StringRef change = {});
  /// The fix becomes unsafe, and its title says why, if a dependence test has needed a promise.
  Candidate &offer(Fix fix);

  const Finding &finding;
  const RewriteContext &context;
  const Variables &variables;
  const Nest &nest;
  const LoopLevel &loop;
  Dependences dependences;
  Writer write;
  std::vector<Candidate> offered;

private:
  [[nodiscard]] std::vector<std::string> promises() const;
  Candidate &add(Fix fix);
};

/// Rewrite::propose for a rewrite of loops. It runs `plan` on each instantiation, and keeps the
/// candidates on which all agree. `nestAround` picks a wider nest than the finding's loop, or null.
Rewrite::Propose forLoops(void (*plan)(Site &),
                          const clang::Stmt *(*nestAround)(const Placed &) = nullptr);

/// Tells GCC or Clang that the next loop's iterations are independent, and hides that from others.
std::string independencePragma(bool forGcc);

/// The order in which they are tried.
enum Rank : std::uint8_t { InPlace, Reordered, Copied, Distributed, Interchanged, Promised };

} // namespace lanelint::loops
