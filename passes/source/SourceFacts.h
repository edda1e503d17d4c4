// What the source says that the IR has forgotten: names, extents and statements. The front end
// fills it in; the analyses work without it, with poorer wording.
#pragma once

#include "core/Report.h"

#include <map>
#include <set>

namespace lanelint {

struct SourceSpan {
  Location begin;
  Location end;

  bool operator==(const SourceSpan &) const = default;
  [[nodiscard]] bool meets(const SourceSpan &other) const {
    return contains(other.begin) || other.contains(begin);
  }
  [[nodiscard]] bool contains(const Location &where) const {
    // Lines cost less to compare than the names of files.
    return begin.line <= where.line && where.line <= end.line && begin <= where && where <= end;
  }
};

/// A struct that an access reaches into or copies.
struct RecordUse {
  std::string name;
  std::uint64_t bytes = 0;
  /// Empty where the struct is used whole.
  std::string field;
  bool inSystemHeader = false;
};

/// An expression that reads or writes memory.
struct AccessSite {
  /// Where the debug information puts its loads and stores.
  Location anchor;
  Location begin;
  unsigned length = 0;
  std::string text;
  /// The array, pointer or container that is indexed.
  std::string array;
  bool reads = false;
  bool writes = false;
  bool isPointer = false;
  bool inSystemMacro = false;
  std::uint64_t bytes = 0;
  std::vector<RecordUse> records;
  /// For each array of fixed size that it indexes: by the size of an element, their number.
  std::map<std::uint64_t, std::uint64_t> extents;
  /// What a cast to a vector pointer claims of the address; 0 for any other access.
  std::uint64_t claimedAlignment = 0;
  /// That of its type, or 0 for a member, which may be packed.
  std::uint64_t typeAlignment = 0;
};

struct CallSite {
  std::string callee;
  /// The object of a member call.
  std::string object;
  bool inSystemHeader = false;
  /// A call of a function by name that is no member or operator.
  bool isFree = false;
  bool isVirtual = false;
};

/// A branch or a loop as it was written.
struct Statement {
  enum class Kind : std::uint8_t { If, Switch, Loop };
  Kind kind = Kind::If;
  /// The keyword.
  Location where;
  unsigned length = 0;
  /// The part that decides: a condition, or the head of a loop.
  SourceSpan head;
  SourceSpan whole;
  std::string condition;
  /// The variable that a `for` loop steps.
  std::string counter;
  std::string function;
  /// Whether it stands in a template that was never instantiated.
  bool uninstantiated = false;
  /// Whether it stands in a function that runs on the GPU alone.
  bool onDevice = false;
  bool containsLoop = false;
  /// It stands for all the loops that one use of a macro makes.
  bool isSeveralLoops = false;
  /// It, or a loop around it, takes up where a loop with a longer step left off.
  bool isRemainder = false;
  /// It is a small step of a long function.
  bool isIncidental = false;
  /// Why a loop can have no finding, where its text is enough to tell.
  Reason notACandidate;
  /// It subscripts or dereferences something.
  bool indexes = false;
};

struct Assignment {
  SourceSpan span;
  std::string target;
};

/// An OpenMP directive. The code that is made for its loop has the directive's place.
struct OpenMpDirective {
  SourceSpan span;
  /// The innermost loop that it shares out; empty if it has none.
  Location loop;
};

/// A literal or a function for doubles that makes an operation on floats one on doubles.
struct Promotion {
  Location where;
  unsigned length = 0;
  std::string culprit;
  bool isLiteral = false;
};

struct SourceFacts {
  std::set<std::string> systemFiles;
  std::multimap<Location, AccessSite> accesses;
  std::map<Location, CallSite> calls;
  std::map<Location, Statement> statements;
  /// By where each begins.
  std::multimap<Location, Assignment> assignments;
  std::map<Location, OpenMpDirective> directives;
  /// By the place of the operation.
  std::map<Location, Promotion> promotions;
  /// False if the functions that nobody calls are missing from the module.
  bool hasUnusedFunctions = true;
};

} // namespace lanelint
