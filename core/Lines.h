// Converts between offsets and lines and columns in a text.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace lanelint {

/// The text must outlive it.
class Lines {
public:
  explicit Lines(llvm::StringRef contents);

  [[nodiscard]] unsigned count() const { return starts_.size(); }
  /// Past the last line, the size of the text.
  [[nodiscard]] unsigned startOf(unsigned line) const;
  [[nodiscard]] unsigned lineOf(unsigned offset) const;
  [[nodiscard]] unsigned columnOf(unsigned offset) const {
    return offset - startOf(lineOf(offset)) + 1;
  }
  /// With its line end.
  [[nodiscard]] llvm::StringRef operator[](unsigned line) const {
    return contents_.slice(startOf(line), startOf(line + 1));
  }

private:
  llvm::StringRef contents_;
  std::vector<unsigned> starts_;
};

} // namespace lanelint
