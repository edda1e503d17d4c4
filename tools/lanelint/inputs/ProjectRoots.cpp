#include "tools/lanelint/inputs/ProjectRoots.h"

#include "core/Paths.h"
#include "core/SettingsFile.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
using llvm::sys::path::parent_path;

namespace {

/// The nearest repository or CMake build tree; empty if there is none.
std::string repositoryOf(StringRef folder) {
  while (!folder.empty() && !llvm::sys::fs::exists(folder + "/.git") &&
         !llvm::sys::fs::exists(folder + "/CMakeCache.txt"))
    folder = parent_path(folder);
  return folder.str();
}

std::string rootOf(StringRef folder) {
  std::string root = repositoryOf(folder);
  if (!root.empty())
    return root;
  for (StringRef above = folder; !above.empty(); above = parent_path(above))
    if (llvm::sys::fs::exists(above + "/.lanelint.yaml"))
      root = above;
  const std::string here = canonicalPath(".");
  if (!root.empty())
    return root;
  return isWithin(folder, here) ? here : folder.str();
}

/// The source folder of the build that a database describes: the one that CMake was given, or else
/// the deepest that holds more than half of the sources outside the build folder.
std::string homeOf(const Database &database) {
  const StringRef build = parent_path(database.path);
  if (std::string given = database.cmakeHome(); !given.empty())
    return given;
  std::vector<StringRef> sources;
  llvm::copy_if(llvm::make_first_range(database.commands), std::back_inserter(sources),
                [&](StringRef file) { return !isWithin(file, build); });
  // A database at the top of its project has sources below it.
  if (sources.size() < database.commands.size() &&
      (repositoryOf(build) == build || sources.size() * 2 <= database.commands.size()))
    return build.str();
  std::map<StringRef, size_t> counts;
  StringRef home;
  for (const StringRef file : sources)
    for (StringRef folder = parent_path(file); !folder.empty(); folder = parent_path(folder))
      if (++counts[folder] * 2 > sources.size() && folder.size() > home.size())
        home = folder;
  return home.str();
}

} // namespace

ProjectRoots::ProjectRoots(const Options &options, const Plan &plan) {
  for (const std::string &given : options.paths) {
    const std::string path = canonicalPath(given);
    roots_.insert(rootOf(llvm::sys::fs::is_directory(path) ? path : parent_path(path)));
  }
  if (!options.paths.empty())
    return;
  const auto named = plan.databases.find(options.database);
  roots_.insert(rootOf(named != plan.databases.end() ? homeOf(named->second) : canonicalPath(".")));
}

std::string ProjectRoots::objectionTo(const std::string &file) const {
  const std::string repository = repositoryOf(parent_path(file));
  if (llvm::none_of(roots_, [&](StringRef root) { return isWithin(file, root); }))
    return "it lies outside the project; name it on the command line to fix it";
  if (llvm::none_of(roots_, [&](StringRef root) {
        return isWithin(file, root) && (repository.empty() || isWithin(root, repository));
      }))
    return "it belongs to another repository or a build tree; name it on the command line to fix "
           "it";
  auto settings = loadNearestSettings(parent_path(file));
  if (!settings)
    return toString(settings.takeError());
  return settings->excludes(file) ? "the settings exclude it" : "";
}

} // namespace lanelint
