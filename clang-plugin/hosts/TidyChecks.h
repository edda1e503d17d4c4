// One clang-tidy check for each rule. The checks of one file share one analysis.
#pragma once

#include "clang-plugin/client/Protocol.h"

#include <clang-tidy/ClangTidyModule.h>

namespace lanelint {

/// What differs between clang-tidy and clangd. It may be called from several threads.
struct TidyHost {
  /// Answers a request that was made from the host's own compiler.
  std::function<Answer(Request)> ask;
  /// An editor shows levels and offers every fix by its title. clang-tidy takes an error for a
  /// failed compile, and would apply an unsafe edit unless it rides on a note.
  bool isEditor = false;
};

void registerChecks(clang::tidy::ClangTidyCheckFactories &factories, TidyHost host);

} // namespace lanelint
