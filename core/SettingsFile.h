// Reads `.lanelint.yaml`. docs/settings.md describes the format.
#pragma once

#include "core/Settings.h"

namespace lanelint {

/// `path` names the file in errors, and its folder anchors the `exclude` patterns.
llvm::Expected<Settings> parseSettings(llvm::StringRef contents, llvm::StringRef path);

/// The settings in `folder` or the nearest folder above it; the defaults if there are none.
/// The excludes and overrides of the files further up still hold.
llvm::Expected<Settings> loadNearestSettings(llvm::StringRef folder);

} // namespace lanelint
