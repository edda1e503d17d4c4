// The interface of a rewrite, which proposes fixes for findings, and what it may look at.
#pragma once

#include "clang-plugin/ast/Program.h"
#include "clang-plugin/ast/Updates.h"
#include "clang-plugin/rewrites/Candidate.h"
#include "core/Registered.h"
#include "core/RuleIds.h"
#include "core/Settings.h"

namespace lanelint {

namespace loops {
struct Model;
} // namespace loops

/// A statement, with what surrounds it.
struct Placed {
  const clang::Stmt *statement = nullptr;
  const clang::FunctionDecl *function = nullptr;
  /// The statements around it, innermost first.
  std::vector<const clang::Stmt *> parents;
};

/// All that a rewrite may look at.
class RewriteContext : public ast::Program {
public:
  RewriteContext(CompiledUnit &compiled, const Buffers &buffers, const Report &found,
                 const Build &command, Dialect written);

  /// The innermost loop around a place: once for a plain function, and once for each instantiation
  /// of a template. An edit must be right for them all.
  [[nodiscard]] std::vector<Placed> loopsAt(const Location &where) const;
  /// The same for the outermost expression that starts at a place.
  [[nodiscard]] std::vector<Placed> expressionsAt(const Location &where) const;

  /// Those of `functions` whose body holds a place.
  [[nodiscard]] std::vector<const clang::FunctionDecl *> functionsAt(const Location &where) const;
  /// The statement, if it is a loop that counts upward.
  [[nodiscard]] std::optional<ast::CountedLoop> asRising(const clang::Stmt *statement,
                                                         const clang::FunctionDecl &function) const;

  /// A candidate whose region is `statement` and whose scope is the function around it.
  [[nodiscard]] Candidate candidate(const clang::Stmt &statement,
                                    const clang::FunctionDecl &function, Fix fix) const;

  CompiledUnit &unit;
  const Report &report;
  /// GCC builds the file, so a fix must be one that it accepts and gains from.
  bool isGcc;
  Dialect dialect;
  Vocabulary words;
  /// Every function of the user's that has a body, without templates that are not instantiated.
  std::vector<const clang::FunctionDecl *> functions;
  /// By nest. The rewrites of loops share them.
  mutable std::map<const clang::Stmt *, std::shared_ptr<const loops::Model>> models;

private:
  [[nodiscard]] std::vector<Placed>
  find(const Location &where, bool innermost,
       llvm::function_ref<bool(const clang::Stmt &)> wanted) const;

  /// Of the bodies of `functions`.
  std::vector<SourceSpan> spans_;
};

/// Each is one file that ends in a `Registered<Rewrite>`.
struct Rewrite {
  /// Adds what is legal for this finding, the best first. Whether it helps is seen later.
  using Propose = std::function<void(const Finding &finding, const RewriteContext &context,
                                     std::vector<Candidate> &candidates)>;

  llvm::StringRef name;
  Propose propose;
  /// Among the candidates of one safety, those of the lower rank are tried first.
  unsigned rank = 0;
};

/// The candidates of every rewrite for some findings of one compiled unit.
std::vector<Candidate> proposeFixes(llvm::ArrayRef<const Finding *> findings,
                                    const RewriteContext &context, const Settings &settings);

/// False if the model predicts no gain. Without `Settings::fixes`, true only for a loop's note,
/// which a working rewrite makes a warning.
bool needsCandidates(const Finding &finding, const Settings &settings);

/// Makes a fix unsafe, and has its title state what it relies on.
void addPromise(Fix &fix, llvm::StringRef promise);

/// The promise for a template that other files may instantiate.
inline constexpr llvm::StringLiteral kLikeInstances =
    "the template's other instantiations work on plain arrays of numbers too";

/// What `make` gives for the instantiations of one text, if that has the same edits for them all.
template <typename Instances, typename Make>
std::optional<Fix> agreed(const Instances &instances, Make make) {
  std::optional<Fix> worst;
  for (const auto &instance : instances) {
    std::optional<Fix> fix = make(instance);
    if (!fix || (worst && worst->edits != fix->edits))
      return std::nullopt;
    if (!worst || fix->safety >= worst->safety)
      worst = std::move(fix);
  }
  return worst;
}

/// For Candidate::confirm: the region has more vectorized loops than it had.
std::function<std::optional<std::string>(const FixTrial &)> vectorizesMore(SourceSpan region);

} // namespace lanelint
