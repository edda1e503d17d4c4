// Looks up the place, the statement and the names in the source for an IR instruction.
#pragma once

#include "passes/source/Helpers.h"
#include "passes/source/SourceFacts.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class DIFile;
class DILocation;
class Instruction;
class Value;
} // namespace llvm

namespace lanelint {

/// One level of inlining.
struct Frame {
  Location where;
  std::string function;
};

/// What an instruction does to memory, which tells apart the expressions that share a column.
struct AccessKind {
  bool writes = false;
  bool isPointer = false;
  std::uint64_t bytes = 0;
  const llvm::Value *address = nullptr;
};

class SourceMap {
public:
  /// The facts must be complete.
  explicit SourceMap(const SourceFacts &facts);

  [[nodiscard]] const SourceFacts &facts() const { return facts_; }

  /// The frames outside system headers, innermost first.
  [[nodiscard]] llvm::SmallVector<Frame, 2> frames(const llvm::DILocation *location) const;
  /// How many of those, from the innermost, only pass an access through.
  [[nodiscard]] unsigned helperFrames(const llvm::DILocation *location) const;
  void setHelpers(Helpers helpers) { helpers_ = std::move(helpers); }
  /// The innermost of them; null if there is none.
  [[nodiscard]] const llvm::DILocation *userFrame(const llvm::DILocation *location) const;
  [[nodiscard]] Location place(const llvm::DILocation *location) const;
  [[nodiscard]] Location place(const llvm::Instruction &instruction) const;

  /// The expression behind a load or store at `where`, if one fits.
  [[nodiscard]] const AccessSite *access(const Location &where, const AccessKind &kind) const;
  [[nodiscard]] const CallSite *call(const Location &where) const;
  /// The innermost statement whose head holds `where`.
  [[nodiscard]] const Statement *deciding(const Location &where) const;
  [[nodiscard]] const OpenMpDirective *directiveAt(const Location &where) const;
  /// The innermost loop that holds `where`, or that a directive there shares out.
  [[nodiscard]] const Statement *loopAround(const Location &where) const;
  /// What the innermost assignment that holds `where` assigns to; empty if there is none.
  [[nodiscard]] std::string assignedAt(const Location &where) const;

private:
  [[nodiscard]] const std::string &path(const llvm::DIFile *file) const;

  const SourceFacts &facts_;
  Helpers helpers_;
  /// The most lines that one of them spans, which bounds the search for those around a place.
  unsigned statementReach_ = 0;
  unsigned assignmentReach_ = 0;
  mutable std::map<const llvm::DIFile *, std::string> paths_;
};

/// The source name of the variable, array or parameter that a value comes from; empty if the
/// compiler made it up.
std::string variableName(const llvm::Value &value);

/// Equal for the copies of an instruction, in any clone of its function; 0 if it has no line.
std::uint64_t positionOf(const llvm::Instruction &instruction);

/// A long name, with "..." for the template arguments that do not fit.
std::string foldTemplates(llvm::StringRef name);

/// "ns::f<int>" for a mangled name.
std::string functionName(llvm::StringRef mangled);

} // namespace lanelint
