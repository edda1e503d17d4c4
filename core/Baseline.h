// The findings that a project has accepted. docs/adoption.md describes the file.
#pragma once

#include "core/Report.h"

#include <llvm/Support/Error.h>

#include <set>

namespace lanelint {

/// Names a finding across edits elsewhere in its file, and across changes of its line's layout.
std::string fingerprintOf(const Finding &finding);

class Baseline {
public:
  /// `path` names the file in errors, and its folder anchors the paths within.
  static llvm::Expected<Baseline> parse(llvm::StringRef contents, llvm::StringRef path);
  static llvm::Expected<Baseline> load(llvm::StringRef path);
  [[nodiscard]] std::string print(llvm::StringRef path) const;

  void add(const Finding &finding);
  [[nodiscard]] size_t size() const { return entries_.size(); }

  /// Takes out the findings that it knows, one for each entry, and returns how many. One that has
  /// become much worse stays, and says so.
  size_t takeKnown(std::vector<Finding> &findings) const;

  /// Takes in a run's findings. An entry goes if the run would have found it again, or if its line
  /// is gone.
  void update(const Report &report);

private:
  struct Entry {
    std::string file;
    std::string function;
    std::string rule;
    std::string source;

    /// How bad it was; 0 if the rule has no measure, or the file is from before it was kept.
    double severity = 0;
    bool wasNote = false;

    auto operator<=>(const Entry &) const = default;
  };

  /// For each finding, the index of its entry.
  [[nodiscard]] std::vector<std::optional<size_t>> match(llvm::ArrayRef<Finding> findings) const;

  std::vector<Entry> entries_;
};

} // namespace lanelint
