// Reads the source files that the HTML page quotes, and marks up their lines.
#pragma once

#include "core/Lines.h"
#include "core/Report.h"

#include <llvm/Support/MemoryBuffer.h>

#include <map>

namespace lanelint::html {

struct Source {
  /// Tells files apart in the page's identifiers.
  size_t number = 0;
  /// Why its text is not shown, to follow "the file"; empty if it is.
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> buffer;
  /// Without a byte order mark. There are none if there is a problem.
  Lines lines{""};
  /// The size of that mark, which offsets and the columns of the first line count.
  unsigned skipped = 0;

  [[nodiscard]] bool has(unsigned line) const { return line >= 1 && line <= lines.count(); }
  /// The line of a finding, with its bytes marked.
  [[nodiscard]] std::string marked(const Finding &finding) const;
  [[nodiscard]] std::string idOf(unsigned line) const;
};

class Sources {
public:
  explicit Sources(const Report &report);

  const Source &operator[](const std::string &file);

  /// `label` as a link to a line that the listing annotates, or as text if that is not shown.
  std::string link(const Location &where, llvm::StringRef label);

private:
  std::map<std::string, std::vector<const Finding *>> findings_;
  std::map<std::string, Source> sources_;
};

} // namespace lanelint::html
