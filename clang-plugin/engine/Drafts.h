// Quick answers for an editor. After an edit inside one function, a draft analyzes that function
// and what it needs, and the parser skips the other bodies. A whole analysis follows it.
#pragma once

#include "clang-plugin/client/Protocol.h"
#include "clang-plugin/facts/Uses.h"

namespace lanelint {

struct DraftPlan {
  std::string function;
  /// In the new text.
  SourceSpan body;
  /// The functions whose bodies are not needed.
  std::set<std::string> unparsed;
};

/// What a worker remembers of the last whole analysis of a C or C++ file, for one command.
class Drafts {
public:
  /// Empty unless the text differs from that analysis's only inside one function.
  [[nodiscard]] std::optional<DraftPlan> plan(const Request &request) const;

  /// Takes the result of a plan. False if it is of no use, as when the function has come to call
  /// one that was skipped.
  bool accept(const Request &request, const DraftPlan &plan, const Uses &uses,
              const Report &report);

  void recordWhole(const Request &request, Uses uses, const Report &report);

private:
  using Verdicts = std::set<std::pair<FindingKey, Level>>;
  static Verdicts verdictsIn(const SourceSpan &body, const Report &report);

  Buffers text_;
  Uses uses_;
  /// Whether a loop is cold depends on the whole program.
  std::vector<Location> coldLoops_;
  /// The functions of which a draft has said something else than the whole analysis after it, as
  /// when a loop vectorizes only where it is inlined.
  std::set<std::string> undraftable_;

  struct Last {
    Buffers text;
    DraftPlan plan;
    Verdicts verdicts;
  };
  std::optional<Last> last_;
};

} // namespace lanelint
