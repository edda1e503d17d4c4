// Which files `--fix` may edit.
#pragma once

#include "tools/lanelint/inputs/Plan.h"

namespace lanelint {

/// The projects that the command line points to. A path's project starts at the nearest folder
/// above it that is a repository or a build tree, else at the outermost with a `.lanelint.yaml`,
/// else at the working directory or, outside that, at the path's own folder.
class ProjectRoots {
public:
  ProjectRoots(const Options &options, const Plan &plan);

  /// Why a file must be left alone; empty if it may be edited.
  [[nodiscard]] std::string objectionTo(const std::string &file) const;

private:
  std::set<std::string> roots_;
};

} // namespace lanelint
