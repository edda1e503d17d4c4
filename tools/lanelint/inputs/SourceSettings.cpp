#include "tools/lanelint/inputs/SourceSettings.h"

#include "core/Paths.h"
#include "core/SettingsFile.h"

#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
using llvm::sys::path::parent_path;

namespace {

/// A glob that matches just this path.
std::string globFor(StringRef path) {
  std::string glob;
  for (const char c : path)
    glob += StringRef("*?[]{}\\").contains(c) ? std::string{'\\', c} : std::string{c};
  return glob;
}

} // namespace

llvm::Expected<Settings> SourceSettings::of(StringRef file) {
  const std::string folder = parent_path(file).str();
  if (!known_.contains(folder)) {
    auto settings = loadNearestSettings(folder);
    if (!settings)
      return settings.takeError();
    if (llvm::Error error = options_.applyTo(*settings))
      return error;
    known_.emplace(folder, std::move(*settings));
  }
  return known_.at(folder);
}

llvm::Expected<Settings> SourceSettings::of(StringRef file, const Database *database) {
  if (!database || !isWithin(file, parent_path(database->path)))
    return of(file);
  const std::vector<std::string> members = unityMembers(file);
  if (members.empty()) {
    const std::string home = database->cmakeHome();
    return home.empty() || isWithin(file, home) ? of(file) : of(home + "/CMakeLists.txt");
  }
  auto joined = of(members.front());
  for (const std::string &member : joined ? members : std::vector<std::string>()) {
    auto own = of(member);
    if (!own)
      return own.takeError();
    std::erase_if(joined->disabled,
                  [&](const std::string &rule) { return own->enabled(RuleId(rule)); });
    llvm::append_range(joined->exclude, own->exclude);
    joined->overrides.push_back({{globFor(member)}, own->disabled, own->levels});
    llvm::append_range(joined->overrides, own->overrides);
  }
  return joined;
}

} // namespace lanelint
