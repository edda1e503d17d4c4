#include "tools/lanelint/ProjectRoots.h"

#include "core/Paths.h"
#include "core/SettingsFile.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
using llvm::sys::path::parent_path;

namespace {

/// Empty outside a repository.
std::string repositoryOf(StringRef folder) {
  while (!folder.empty() && !llvm::sys::fs::exists(folder + "/.git"))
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

/// The deepest folder that holds more than half of the sources.
std::string homeOf(llvm::ArrayRef<Request> sources) {
  std::map<StringRef, size_t> counts;
  StringRef home;
  for (const Request &source : sources)
    for (StringRef folder = parent_path(source.command.file); !folder.empty();
         folder = parent_path(folder))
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
  // A build folder need not lie in its project.
  const std::string own = rootOf(canonicalPath("."));
  const bool holdsSources =
      options.database.empty() || llvm::any_of(plan.sources, [&](const Request &source) {
        return isWithin(source.command.file, own) &&
               !llvm::sys::fs::exists(own + "/CMakeCache.txt");
      });
  roots_.insert(holdsSources || plan.sources.empty() ? own : rootOf(homeOf(plan.sources)));
}

std::string ProjectRoots::objectionTo(const std::string &file) const {
  const std::string repository = repositoryOf(parent_path(file));
  if (llvm::none_of(roots_, [&](StringRef root) { return isWithin(file, root); }))
    return "it lies outside the project; name it on the command line to fix it";
  if (llvm::none_of(roots_, [&](StringRef root) {
        return isWithin(file, root) && (repository.empty() || isWithin(root, repository));
      }))
    return "it belongs to another repository; name it on the command line to fix it";
  auto settings = loadNearestSettings(parent_path(file));
  if (!settings)
    return toString(settings.takeError());
  return settings->excludes(file) ? "the settings exclude it" : "";
}

} // namespace lanelint
