#include "core/Finding.h"

#include "core/Text.h"

#include <llvm/Support/Path.h>

namespace lanelint {

llvm::StringRef levelName(Level level) {
  switch (level) {
  case Level::Note:
    return "note";
  case Level::Warning:
    return "warning";
  case Level::Error:
    return "error";
  }
  llvm_unreachable("every level has a name");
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

} // namespace lanelint
