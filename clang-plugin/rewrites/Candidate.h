// A fix that has not been tried yet, and what it is judged by.
#pragma once

#include "core/Report.h"
#include "passes/source/SourceFacts.h"

#include <functional>

namespace lanelint {

/// A file before and after some edits.
struct FixTrial {
  const Report &before;
  const Report &after;
  /// The candidate's region, in the edited text.
  SourceSpan region;
  /// Where a place in the edited text came from. New text came from the start of its edit.
  llvm::function_ref<Location(const Location &)> origin;
};

struct Candidate {
  /// The finding that it is for. The verifier's caller fills it in.
  FindingKey finding;

  /// A manual one with edits is tried like any other, and then loses them.
  Fix fix;
  /// The code whose findings it should change, such as a loop nest. Candidates whose regions are
  /// apart are tried together.
  SourceSpan region;
  /// The functions to analyze again, with their callers. Empty for the whole file.
  std::vector<SourceSpan> scope;
  /// Says what was gained, or nothing to refuse the fix. The verifier has by then seen that the
  /// finding is gone and that no other appeared or got worse.
  std::function<std::optional<std::string>(const FixTrial &)> confirm;
  /// It is a remedy where the rule knew of none, so a note becomes a warning.
  bool promotes = false;
  /// Its edits do not touch what runs on a GPU.
  bool hostOnly = false;
  /// The rule that a promoted finding passes to, if its own never warns.
  std::optional<RuleId> promotedRule;
  /// Compiler flags that a manual fix asks for. It is tried with them.
  std::vector<std::string> flags;

  /// A rewrite of a loop, on whose result another may go on if it is not enough: see Sequence.h.
  struct Step {
    /// The parts of its title: what it does, how results may differ, and what must hold.
    std::string action;
    std::vector<std::string> changes;
    std::vector<std::string> promises;
    /// It only brings the code into a form that other rewrites take, so it is tried last.
    bool prepares = false;
    /// How many rewrites it is made of.
    unsigned length = 1;
    /// The first and the last line of each loop that must vectorize, from the start of the region.
    std::vector<std::pair<unsigned, unsigned>> bulk;

    [[nodiscard]] std::string title() const;
  };
  std::optional<Step> step;

  /// Candidates are tried in this order.
  [[nodiscard]] auto order() const { return std::pair(step && step->prepares, fix.safety); }
};

struct Focus {
  /// Empty for the whole file.
  std::vector<SourceSpan> spans;
  /// The same, in the text before the edits.
  std::vector<SourceSpan> unedited;
  bool hostOnly = false;
  /// Added to the command.
  std::vector<std::string> flags;
  /// The findings in these get candidates of their own.
  std::vector<SourceSpan> continued;
};

struct Relinted {
  enum class Outcome : std::uint8_t { Linted, Refused, OutOfTime };
  Outcome outcome = Outcome::Linted;
  Report report;
  /// Finds the places at which a name has changed its meaning or the compiler has a new warning.
  /// That takes two more parses.
  std::function<std::vector<Location>()> findRegressions;
  std::vector<Candidate> candidates;
};

} // namespace lanelint
