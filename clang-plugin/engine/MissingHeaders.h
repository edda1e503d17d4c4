// Makes up for a header that a GPU program's command does not find.
//
// PyTorch's come from an installed copy, and any other from the one place in the project that has
// it. Failing that, the file is compiled without, and with a stand-in for PyTorch and GLM. No
// program is run.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

struct HeaderRemedies {
  Arguments flags;
  /// As FrontendJob::optionalHeaders.
  std::vector<std::string> optional;
  /// What was done, for the summary.
  std::vector<std::string> notices;
  std::set<std::string> tried;
};

/// Adds a remedy for `header`. False if there is none left.
bool remedyHeader(const std::string &header, Language language, const CompileCommand &command,
                  const Build &build, HeaderRemedies &remedies);

/// The flags that put the stand-in for PyTorch's headers ahead of a file.
Arguments torchStandInFlags();

} // namespace lanelint
