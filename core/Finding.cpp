#include "core/Finding.h"

#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace lanelint {

llvm::StringRef levelName(Level level) {
  return std::array{"note", "warning", "error"}[llvm::to_underlying(level)];
}

std::optional<Level> parseLevel(llvm::StringRef name) {
  for (const Level level : {Level::Note, Level::Warning, Level::Error})
    if (levelName(level) == name)
      return level;
  return std::nullopt;
}

std::string Location::brief() const {
  return text("{0}:{1}", llvm::sys::path::filename(file), line);
}

std::vector<std::string> Finding::notes() const {
  std::vector<std::string> all = evidence;
  llvm::append_range(all, advice);
  return all;
}

std::vector<std::pair<Location, std::string>> Finding::placedNotes() const {
  std::vector<std::pair<Location, std::string>> all;
  for (std::string &note : notes())
    all.emplace_back(where, std::move(note));
  if (!assumptions.empty())
    all.emplace_back(where, "assumed: " + llvm::join(assumptions, "; "));
  for (const Location &place : related)
    all.emplace_back(place, "the same cause here");
  return all;
}

} // namespace lanelint
