// The call graph by name, which outlives the AST, so that the trial of a fix can leave most
// functions unparsed.
#pragma once

#include "passes/source/SourceFacts.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

namespace ast {
class CallGraph;
} // namespace ast

/// Which callers bear on a function: all, or only where it has no code of its own in the object.
enum class Callers : std::uint8_t { All, WhereInlined };

/// All functions of one name count as one, since an edit moves places and leaves names.
class Uses {
public:
  Uses() = default;
  Uses(const ast::CallGraph &calls, const clang::ASTContext &ast);

  /// The functions without a bearing on the code in `spans`. What does bear on it: the functions
  /// that hold it, all that they use, the others that use their static variables, their callers,
  /// and the callers' helpers that have no work of their own to analyze.
  [[nodiscard]] std::set<std::string> apartFrom(llvm::ArrayRef<SourceSpan> spans,
                                                Callers callers = Callers::All) const;

  /// The name and the body of the function that holds a span between its braces.
  [[nodiscard]] std::optional<std::pair<std::string, SourceSpan>>
  holderOf(const SourceSpan &span) const;

  /// Whether, in a later text, a function leads to none of the functions and static variables here
  /// that it did not lead to before.
  [[nodiscard]] bool covers(const Uses &later, const std::string &function) const;

private:
  struct Node {
    /// None for a variable.
    std::vector<SourceSpan> bodies;
    std::set<std::string> uses;
    std::set<std::string> users;
    /// It has a loop or, on the device's side of a CUDA file, runs there.
    bool hasWork = false;
    /// It is static, inline or a template, so its code may exist only in its callers.
    bool isDiscardable = false;
  };

  /// Adds all that `next` leads to from the names, in steps that are `wanted`.
  void close(std::set<std::string> &names, std::set<std::string> Node::*next,
             llvm::function_ref<bool(const Node &from, const Node &to)> wanted) const;

  std::map<std::string, Node> nodes_;
};

} // namespace lanelint
