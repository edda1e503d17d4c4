// Source files with a fix's edits applied, and the mapping between places before and after.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "core/Lines.h"
#include "passes/source/SourceFacts.h"

namespace lanelint {

class EditedText {
public:
  /// The edits must be sorted and apart.
  EditedText(const Buffers &original, std::vector<Edit> edits);
  EditedText(const EditedText &) = delete;
  EditedText &operator=(const EditedText &) = delete;

  [[nodiscard]] const Buffers &buffers() const { return buffers_; }
  [[nodiscard]] llvm::ArrayRef<Edit> edits() const { return edits_; }

  /// With all the text that was put in at its ends.
  [[nodiscard]] SourceSpan forward(const SourceSpan &span) const;
  /// New text comes from the start of its edit.
  [[nodiscard]] Location backward(const Location &where) const;

private:
  [[nodiscard]] Location forward(const Location &where, bool isEnd) const;

  std::vector<Edit> edits_;
  Buffers unedited_;
  Buffers buffers_;
  /// By edited file: before and after.
  std::map<std::string, std::pair<Lines, Lines>> lines_;
  /// By edited file: each edit, by where its text starts afterwards.
  std::map<std::string, std::map<unsigned, const Edit *>> starts_;
};

} // namespace lanelint
