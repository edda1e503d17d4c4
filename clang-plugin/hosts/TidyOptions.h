// Reads lanelint's settings from a `.clang-tidy` file.
#pragma once

#include "clang-plugin/client/Protocol.h"

#include <clang-tidy/ClangTidyOptions.h>

namespace lanelint {

/// Lets the `CheckOptions` of a `.clang-tidy` file override the settings: `lanelint-RULE.OPTION`,
/// `lanelint.gpu` and so on. The error names the key.
llvm::Error applyTidyOptions(const clang::tidy::ClangTidyOptions::OptionMap &options,
                             Request &request);

} // namespace lanelint
